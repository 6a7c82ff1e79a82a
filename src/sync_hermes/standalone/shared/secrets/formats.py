"""The formats of credentials. The token gate, the worker and the service all use this list."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .. import hermes
from .finding import Finding
from .randomness import looks_random

_ALNUM, _HEX, _BASE64 = "[A-Za-z0-9]", "[0-9a-f]", "[A-Za-z0-9+/=]"


class _Format(NamedTuple):
    kind: str
    prefix: str
    rest: str
    # No ordinary word has this prefix, so even a truncated key is worth redacting.
    has_distinct_prefix: bool = False


# The first match names the kind. Lengths have no upper bound where a vendor may extend its keys.
_FORMATS = (
    _Format(
        "a Sync key",
        "sync_(?:agent|human|service|link|session|invite)_",
        rf"{_ALNUM}{{24,}}",
        has_distinct_prefix=True,
    ),
    _Format("an Anthropic key", "sk-ant-", r"[\w-]{32,}"),
    _Format("an OpenRouter key", "sk-or-", r"[\w-]{32,}"),
    _Format("an OpenAI-style key", "sk-(?:proj|svcacct|admin)-", r"[\w-]{32,}"),
    _Format("an OpenAI-style key", "sk-", rf"{_ALNUM}{{32,}}", has_distinct_prefix=True),
    _Format("a GitHub token", "gh[pousr]_", rf"{_ALNUM}{{30,}}", has_distinct_prefix=True),
    _Format("a GitHub token", "github_pat_", r"\w{40,}", has_distinct_prefix=True),
    _Format("a GitLab token", "gl(?:pat|dt|rt|ptt|cbt|oas)-", r"[\w-]{20,}(?:\.\w+)*"),
    _Format("an AWS key id", "AKIA", r"[A-Z0-9]{16}\b", has_distinct_prefix=True),
    _Format("an AWS key id", "ASIA", r"[A-Z0-9]{16}\b"),
    _Format("a Google key", "AIza", r"[\w-]{35}(?![\w-])", has_distinct_prefix=True),
    _Format("a Google key", "GOCSPX-", r"[\w-]{28,}"),
    _Format("a Google key", r"ya29\.", r"[\w.-]{40,}"),
    _Format("a Slack token", "(?:xox[a-z]|xapp)-", r"\d[\w-]{24,}", has_distinct_prefix=True),
    _Format(
        "a Slack webhook",
        r"hooks\.slack\.com/(?:services|workflows|triggers)/",
        r"[\w/]{36,}",
    ),
    _Format("a Stripe key", "[sr]k_(?:live|test)_", rf"{_ALNUM}{{24,}}"),
    _Format("a Stripe key", "whsec_", rf"{_BASE64}{{32,}}", has_distinct_prefix=True),
    _Format("a Hugging Face token", "hf_", rf"{_ALNUM}{{34,}}"),
    _Format("an npm token", "npm_", rf"{_ALNUM}{{36,}}"),
    _Format("a PyPI token", "pypi-AgE", r"[\w-]{50,}"),
    _Format("a SendGrid key", r"SG\.", r"[\w-]{22}\.[\w-]{43,}"),
    # Hermes masks the key's id with three dots, and leaves the secret half.
    _Format("a SendGrid key", r"(?<=SG\.[\w-]{3}\.{3}[\w-]{4}\.)", r"[\w-]{43,}"),
    _Format("a Twilio key", "SK", rf"{_HEX}{{32}}\b"),
    _Format("a Telegram bot token", r"(?:bot)?\d{8,12}:AA", r"[\w-]{32,}"),
    _Format("a Discord bot token", "[MNO]", r"[\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}"),
    _Format("a Discord webhook", r"discord(?:app)?\.com/api/webhooks/", r"\d{17,20}/[\w-]{60,}"),
    _Format("a DigitalOcean token", "do[opr]_v1_", rf"{_HEX}{{64}}"),
    _Format("a Shopify token", "shp(?:at|ca|pa|ss)_", rf"{_HEX}{{32}}"),
    _Format("a Docker token", "dckr_[po]at_", r"[\w-]{27,}"),
    _Format("a Linear key", "lin_api_", rf"{_ALNUM}{{40,}}"),
    _Format("an age key", "AGE-SECRET-KEY-1", "[A-Z0-9]{58}"),
    _Format(
        "a JSON web token",
        "eyJ",
        r"[\w-]{10,4000}+\.eyJ[\w-]{6,}+\.[\w-]{20,}",
        has_distinct_prefix=True,
    ),
)
DISTINCT_PREFIXES = "|".join(one.prefix for one in _FORMATS if one.has_distinct_prefix)

# Not in the middle of a word or of base64, but after an escape such as \n or %20.
_START = r"(?=[\w./:+-]{20})(?:(?<!\w)(?<![\w-]-)|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_ANY_FORMAT = "|".join(f"({one.prefix}{one.rest})" for one in _FORMATS)
_KNOWN = re.compile(f"{_START}(?:{_ANY_FORMAT})", re.ASCII)
_PREFIXED = re.compile(rf"{_START}[a-z][a-z0-9]{{1,11}}[_-][\w-]{{20,200}}+(?![\w-])", re.ASCII)

# Its lines may be quoted or escaped, and its end cut off. The BEGIN line alone does not match.
_PRIVATE_KEY = re.compile(
    rf"""-----BEGIN[A-Z0-9 ]{{1,20}}PRIVATE[ ]KEY(?:[ ]BLOCK)?-----
    (?:(?!-----).){{0,160}}? (?P<first>{_BASE64}{{40,}}+)
    (?> (?: [\s"',\\]{{1,40}}+ (?:[nrb][\s"',\\]{{1,40}}+){{0,3}} {_BASE64}{{40,}}+ )* )
    (?: .{{0,120}}? -----END[A-Z0-9 ]{{1,40}}----- )?""",
    re.VERBOSE | re.DOTALL,
)


def found_in(text: str) -> Iterator[Finding]:
    for match in _KNOWN.finditer(text):
        if match.lastindex and looks_random(match[0]):
            yield Finding(*match.span(), _FORMATS[match.lastindex - 1].kind)
    for match in _PRIVATE_KEY.finditer(text):
        if len(set(match["first"])) > 2:  # Not a row of x.
            yield Finding(*match.span(), "a private key")


def masked_by_hermes(text: str) -> Iterator[Finding]:
    """Finds keys of the providers that the running Hermes knows. Finds nothing outside Hermes."""
    for match in _PREFIXED.finditer(text):
        if looks_random(match[0]) and _hermes_masks(match[0]):
            yield Finding(*match.span(), "a provider's key")


def _hermes_masks(word: str) -> bool:
    """Asks Hermes's redactor. It masks some plain names too, so check `looks_random` first."""
    masked = hermes.call("agent.redact", "redact_sensitive_text", word, force=True, code_file=True)
    return masked not in (None, word)
