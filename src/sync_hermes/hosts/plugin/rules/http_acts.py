"""Whether curl, wget or HTTPie writes or reads, and where."""

import re
from itertools import pairwise

from .acts import Act, Read, Write
from .addresses import parts_of, shown_as_target
from .command_words import operands

_WRITING = ("POST", "PUT", "PATCH", "DELETE")
_VALUED = frozenset(
    {"-X", "-H", "-d", "-F", "-T", "-o", "-u", "-w", "-A", "-b", "-c", "-e", "-m", "-x", "-a"}
    | {"--request", "--header", "--data", "--data-raw", "--data-binary", "--data-urlencode"}
    | {"--form", "--upload-file", "--output", "--user", "--write-out", "--auth", "--proxy"}
)
_ADDRESS = re.compile(r"(\$\{?\w+\}?|localhost|[\w-]+(\.[\w-]+)+|(?=:\d))(:\d+)?(/|\?|$)")
_METHOD = re.compile(r"(?:-[a-zA-Z]{0,6}X|--request|--method)[= ]?([A-Za-z]+)\b")
_BODY = {
    "curl": re.compile(r"-[sSLfikv]{0,6}[dFT]|--(data|form|json|upload-file)"),
    "wget": re.compile(r"--(post|body)-(data|file)"),
}
_HTTPIE_FIELD = re.compile(r"[\w.\[\]-]+(:=|=(?!=)|@)")
# A question is often sent as a POST.
_ASKING = re.compile(r"_?m?search|query|graphql|completions|embeddings|token|login|validate")


def http_act(words: list[str]) -> Act | None:
    given = [word[:2_000] for word in operands(words, _VALUED)]
    urls = [word for word in given if word.startswith(("http://", "https://"))]
    urls = urls or [word for word in given if _ADDRESS.match(word)]
    if not urls:
        return None
    method = _method_of(words, given)
    asks = method == "POST" and _ASKING.fullmatch(parts_of(urls[0])[-1])
    if method not in _WRITING or (asks and not any("mutation" in word for word in words)):
        return Read(urls=tuple(urls))
    how = "Fetch what it changed, as with `curl -fsS URL`."
    return Write(f"{method} {shown_as_target(urls[0])}", how, url=urls[0], method=method)


def _method_of(words: list[str], given: list[str]) -> str:
    if words[0] not in _BODY:
        if given[0].isalpha() and given[0] != "localhost":
            return given[0].upper()
        return "POST" if any(map(_HTTPIE_FIELD.match, given[1:])) else "GET"
    for word, following in pairwise([*words, ""]):
        if named := _METHOD.match(f"{word[:40]} {following[:40]}"):
            return named[1].upper()
    if {"-G", "-sG", "--get"}.intersection(words) or not any(map(_BODY[words[0]].match, words)):
        return "GET"
    return "PUT" if {"-T", "--upload-file"}.intersection(words) else "POST"
