"""Keys of common shapes, drawn from a seeded generator. None was ever issued."""

import base64
import json
import re
import string
import textwrap
import uuid
from random import Random

_ALNUM = string.ascii_letters + string.digits
_ALPHABETS = {
    "a": _ALNUM,
    "b": _ALNUM + "+/",
    "u": _ALNUM + "-_",
    "l": string.ascii_letters,
    "h": "0123456789abcdef",
    "d": string.digits,
    "C": string.ascii_uppercase + "234567",
}

# `<a36>` stands for 36 characters of the alphabet `a`.
COMMON = {
    "OpenAI": "sk-proj-<u74>T3BlbkFJ<u74>",
    "OpenAI, older": "sk-<a20>T3BlbkFJ<a20>",
    "Anthropic": "sk-ant-api03-<u93>AA",
    "OpenRouter": "sk-or-v1-<h64>",
    "GitHub, classic": "ghp_<a36>",
    "GitHub, fine-grained": "github_pat_<a22>_<a59>",
    "GitLab": "glpat-<u20>",
    "AWS key id": "AKIA<C16>",
    "AWS secret": "<b40>",
    "Google": "AIza<u35>",
    "Slack token": "xoxb-<d12>-<d13>-<a24>",
    "Slack webhook": "https://hooks.slack.com/services/T<C10>/B<C10>/<a24>",
    "Stripe": "sk_live_<a99>",
    "Hugging Face": "hf_<l34>",
    "npm": "npm_<a36>",
    "PyPI": "pypi-AgEIcHlwaS5vcmc<u150>",
    "SendGrid": "SG.<u22>.<u43>",
    "Twilio key": "SK<h32>",
    "Twilio auth token": "<h32>",
    "Telegram": "<d10>:AA<u33>",
    "Discord": "MT<a24>.G<u5>.<u38>",
    "JWT": "<jwt>.<u43>",
    "PEM": "<pem>",
    "Sync": "sync_agent_<h48>",
}
# The gate has no pattern of its own for these.
OTHERS = {
    "Groq": "gsk_<a52>",
    "Replicate": "r8_<a37>",
    "Databricks": "dapi<h32>",
    "Postman": "PMAK-<h24>-<h34>",
    "Mailgun": "key-<h32>",
    "Heroku": "<uuid>",
}
SURROUNDINGS = {
    "bare": 'value = """KEY"""\n',
    "named": 'client = Client(api_key="""KEY""")\n',
    "header": 'get(url, headers={"Authorization": """Bearer KEY"""})\n',
    "URL": 'get("""https://api.invalid/v1/items?access_token=KEY&page=2""")\n',
    "shell": 'terminal("""SERVICE_TOKEN=KEY ./deploy.sh""")\n',
}

HARMLESS = {
    "commit hashes": "<h40>",
    "SHA-256 digests": "<h64>",
    "UUIDs": "<uuid>",
    "base64 data": "<b400>",
}
HARMLESS_SURROUNDINGS = (
    'value = "KEY"\n',
    'assert found == {"id": "KEY", "author": "someone"}\n',
    'cache_key = "KEY"\n',
    'get("https://api.invalid/v1/items/KEY?ref=KEY")\n',
    'terminal("git show KEY")\n',
    'rows = [{"key": "KEY"}]\n',
)


def drawn(shape: str, random: Random) -> str:
    return re.sub(r"<([A-Za-z]+)(\d*)>", lambda part: _part(part[1], part[2], random), shape)


def placed(key: str, surrounding: str) -> str:
    """Puts the key into its surrounding code, in plain quotes unless the key has several lines."""
    return (surrounding if "\n" in key else surrounding.replace('"""', '"')).replace("KEY", key)


def _part(name: str, length: str, random: Random) -> str:
    if name == "uuid":
        return str(uuid.UUID(int=random.getrandbits(128), version=4))
    if name == "jwt":
        parts = ({"alg": "HS256", "typ": "JWT"}, {"sub": drawn("<h12>", random), "exp": 1})
        encoded = (base64.urlsafe_b64encode(json.dumps(part).encode()) for part in parts)
        return ".".join(part.decode().rstrip("=") for part in encoded)
    if name == "pem":
        label = random.choice(["", "RSA ", "EC ", "OPENSSH "]) + "PRIVATE KEY"
        lines = textwrap.wrap(drawn("<b600>", random), 64)
        return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----"])
    return "".join(random.choices(_ALPHABETS[name], k=int(length)))
