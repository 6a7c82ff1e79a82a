"""Finds credentials of no known format by their context: a name, a header or a login."""

import re
from collections.abc import Iterator

from .finding import Finding
from .randomness import has_both_cases, is_placeholder, looks_random

_SHORTEST_TOKEN = 16
_LONGEST_PLAIN_KEY = 64
_LONGEST_PASSWORD = 256

# The name must end in the keyword, so `token_address` and `secret_id` do not match.
_NAMED = re.compile(
    r"""(?=[kstpac]) (?P<word> key | secret | token | pass(?:word|wd|phrase)? | pwd | auth
                             | credentials? )
    (?: (?:\\?["'])? \]? (?::[ ]?str)? [ \t]{0,40} (?: =>? | :=? ) [ \t]{0,40} (?: \(\s{0,40} )?
      | ["'] (?P<pair> , ) \s{0,40} (?=["'])
      | (?P<flag> [ ] ) )
    (?= (?: [bru]? \\? (?P<quote> ["'`] ) ["']{0,2} )?
        (?P<value> [^\s"'`\\]{8,200} ) )""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_FLAG = re.compile(r"--[\w-]+\Z")
_FIRST = re.compile(r"""\(\s*["'][\w-]+\Z""")  # The first of two arguments, as in os.getenv.
_SAYS_SECRET = re.compile(r"[a-z]{3}Key|[Tt]oken|[Ss]ecret|[Pp]assword")
_NO_SECRET = re.compile(
    r"(pub|public|publishable|cache|idempotency|primary|partition|sort|row|object|s3|dedupe?"
    r"|site|host|gpg|page|next|continuation|pagination|cursor|sync|resume|request)"
    r"[ _-]?(key|token)\Z|bypass\Z",
    re.IGNORECASE,
)
_SECRET_KEY = re.compile(
    r"(?i:(api|access|secret|private|auth|account|app|license|master|admin|service|signing"
    r"|encryption|subscription)[_-]?key)\Z|[A-Z]_KEY\Z"
)
_TOKEN = re.compile(rf"[\w+/~.-]{{{_SHORTEST_TOKEN},}}+=*+", re.ASCII)
_BARE_PASSWORD = re.compile(r"[^\s\"'`\\&;,()\[\]{}<>]{8,}+(?![(\[])")
_QUOTED_PASSWORD = re.compile(r"[^\s\"'`\\]{8,}+(?=\\?[\"'`])")
# A coin's address, a file, or a type.
_NO_TOKEN = re.compile(r"0x[0-9a-fA-F]{40}|[\w/~.-]+\.[a-z]{2,5}|[\w.]+[a-z]{3}Key")
_NO_PASSWORD = re.compile(r"\{\w*\}|\$\{|^[$<{/~]|%[s(]|passw|secret|test", re.IGNORECASE)

_HEADER = re.compile(
    r"""(?: [Bb]earer | uthorization [\\"'\]:=, ]{1,8} (?: [A-Za-z-]{3,12} (?=[ ]) )? ) [ ]?
    (?P<value> [\w+/~.-]{16,}+ =* ) (?![(\[])""",
    re.VERBOSE | re.ASCII,
)
_LOGINS = (
    re.compile(r"://[^\s/:@\"']{0,100}:(?P<value>[^\s/@\"']{8,200}+)@"),
    re.compile(r" (?:-u|--user) [\"']?[\w.@-]{1,100}:(?P<value>[^\s\"']{8,200}+)"),
    re.compile(r"(?:auth ?= ?|Auth|\.login)\([^(),]{1,100}, ?[\"'](?P<value>[^\s\"']{8,200}+)"),
)


def found_in(text: str) -> Iterator[Finding]:
    for match in _HEADER.finditer(text):
        if looks_random(match["value"]):
            yield Finding(*match.span("value"), "a credential in a header")
    for login in _LOGINS:
        for match in login.finditer(text):
            if _is_password(match["value"]):
                yield Finding(*match.span("value"), "a password in a login")
    done = 0
    for match in _NAMED.finditer(text):
        if match.start() >= done and (found := _named(match)):
            done = found.end
            yield found


def _named(match: re.Match[str]) -> Finding | None:
    text, word = match.string, match["word"].lower()
    name = text[max(0, match.start() - 40) : match.end("word")]
    if (match["flag"] and not _FLAG.search(name)) or (match["pair"] and not _FIRST.search(name)):
        return None
    found = _password(match) if word.startswith("p") else _token(match, name)
    return found if found and not _NO_SECRET.search(name) else None


def _token(match: re.Match[str], name: str) -> Finding | None:
    # Examine only the value's start, so a long run of names does not take quadratic time.
    if not (value := _TOKEN.match(match["value"])) or not looks_random(value[0]):
        return None
    is_code = not match["quote"] and _is_code(value[0], match["value"][value.end() :])
    if is_code or _is_index(name, value[0]) or _NO_TOKEN.fullmatch(value[0]):
        return None
    whole = _TOKEN.match(match.string, match.start("value"))
    return whole and Finding(*whole.span(), "a random value under a secret's name")


def _password(match: re.Match[str]) -> Finding | None:
    start, quoted = match.start("value"), match["quote"]
    too_far = start + _LONGEST_PASSWORD + 1
    found = (_QUOTED_PASSWORD if quoted else _BARE_PASSWORD).match(match.string, start, too_far)
    if not found or found.end() == too_far or not _is_password(found[0]):
        return None
    if not quoted and (_is_code(found[0], "") or not looks_random(found[0])):
        return None
    return Finding(*found.span(), "a password")


def _is_code(value: str, after: str) -> bool:
    """Whether an unquoted value looks like a call or a variable."""
    if after.startswith(("(", "[")):
        return True
    parts = re.split(r"[._]", value)
    if not all(part.isidentifier() for part in value.split(".")):
        return False
    is_in_pieces = len(parts) > 1 and max(map(len, parts)) < _SHORTEST_TOKEN
    return is_in_pieces or bool(_SAYS_SECRET.search(parts[-1]))


def _is_index(name: str, value: str) -> bool:
    """Whether a "key" is probably a lookup key, such as a hash, a UUID or data."""
    if _SECRET_KEY.search(name) or not name.lower().endswith("key"):
        return False
    return len(value) > _LONGEST_PLAIN_KEY or not has_both_cases(value)


def _is_password(value: str) -> bool:
    """People choose passwords, so even a word with a digit counts as one."""
    if _NO_PASSWORD.search(value) or is_placeholder(value):
        return False
    is_mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return is_mixed or (has_both_cases(value) and looks_random(value))
