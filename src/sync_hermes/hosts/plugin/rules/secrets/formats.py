"""Credentials that their shape gives away, wherever they stand."""

import re
from collections.abc import Iterator

from .. import hermes
from .finding import Finding
from .randomness import looks_random

_ALNUM, _HEX, _BASE64 = "[A-Za-z0-9]", "[0-9a-f]", "[A-Za-z0-9+/=]"

# The first that fits names the kind. Lengths are open where a vendor may let its keys grow.
_FORMATS = {
    "a Sync key": rf"sync_(?:agent|human|service|link|session|invite)_{_ALNUM}{{24,}}",
    "an Anthropic key": r"sk-ant-[\w-]{32,}",
    "an OpenRouter key": r"sk-or-[\w-]{32,}",
    "an OpenAI-style key": rf"sk-(?:(?:proj|svcacct|admin)-[\w-]{{32,}}|{_ALNUM}{{32,}})",
    "a GitHub token": rf"gh[pousr]_{_ALNUM}{{30,}}|github_pat_\w{{40,}}",
    "a GitLab token": r"gl(?:pat|dt|rt|ptt|cbt|oas)-[\w-]{20,}(?:\.\w+)*",
    "an AWS key id": r"A[KS]IA[A-Z0-9]{16}\b",
    "a Google key": r"AIza[\w-]{35}(?![\w-])|GOCSPX-[\w-]{28,}|ya29\.[\w.-]{40,}",
    "a Slack token": r"(?:xox[abeprs]|xapp)-\d[\w-]{24,}",
    "a Slack webhook": r"hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{36,}",
    "a Stripe key": rf"[sr]k_(?:live|test)_{_ALNUM}{{24,}}|whsec_{_BASE64}{{32,}}",
    "a Hugging Face token": rf"hf_{_ALNUM}{{34,}}",
    "an npm token": rf"npm_{_ALNUM}{{36,}}",
    "a PyPI token": r"pypi-AgE[\w-]{50,}",
    # Hermes masks the key's id with three dots, and leaves the secret half.
    "a SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43,}|(?<=SG\.[\w-]{3}\.{3}[\w-]{4}\.)[\w-]{43,}",
    "a Twilio key": rf"SK{_HEX}{{32}}\b",
    "a Telegram bot token": r"(?:bot)?\d{8,12}:AA[\w-]{32,}",
    "a Discord bot token": r"[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}",
    "a Discord webhook": r"discord(?:app)?\.com/api/webhooks/\d{17,20}/[\w-]{60,}",
    "a DigitalOcean token": rf"do[opr]_v1_{_HEX}{{64}}",
    "a Shopify token": rf"shp(?:at|ca|pa|ss)_{_HEX}{{32}}",
    "a Docker token": r"dckr_[po]at_[\w-]{27,}",
    "a Linear key": rf"lin_api_{_ALNUM}{{40,}}",
    "an age key": r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    "a JSON web token": r"eyJ[\w-]{10,4000}+\.eyJ[\w-]{6,}+\.[\w-]{20,}",
}
_KINDS = list(_FORMATS)

# Not in the middle of a word or of base64, but after an escape such as \n or %20.
_START = r"(?=[\w./:+-]{20})(?:(?<!\w)(?<![\w-]-)|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_KNOWN = re.compile(f"{_START}(?:{'|'.join(f'({one})' for one in _FORMATS.values())})", re.ASCII)
_PREFIXED = re.compile(rf"{_START}[a-z][a-z0-9]{{1,11}}[_-][\w-]{{20,200}}+(?![\w-])", re.ASCII)

# Its lines may be quoted or escaped, and its end cut off. A heading alone is no key.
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
            yield Finding(*match.span(), _KINDS[match.lastindex - 1])
    for match in _PRIVATE_KEY.finditer(text):
        if len(set(match["first"])) > 2:  # Not a row of x.
            yield Finding(*match.span(), "a private key")
    for match in _PREFIXED.finditer(text):
        if looks_random(match[0]) and _hermes_masks(match[0]):
            yield Finding(*match.span(), "a provider's key")


def _hermes_masks(word: str) -> bool:
    """Its list of prefixes grows with its providers. Asked alone, it would mask plain names too."""
    masked = hermes.call("agent.redact", "redact_sensitive_text", word, force=True, code_file=True)
    return masked not in (None, word)
