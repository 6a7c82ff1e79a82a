"""The token gate and rival scanners. Each returns, for every text, whether it holds a secret."""

import json
import math
import re
import subprocess
import sys
import tomllib
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from sync_hermes.standalone.shared.secrets import findings

Scanner = Callable[[Sequence[str]], list[bool]]

# It runs in the Python that has detect-secrets.
_EXPORT = """
import json
from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
from detect_secrets.plugins import keyword

plugins = get_mapping_from_secret_type_to_class().values()
formats = [
    pattern for plugin in plugins if plugin.__name__ != "IPPublicDetector"
    for pattern in getattr(plugin(), "denylist", ())
]
groups = (formats, keyword.QUOTES_REQUIRED_DENYLIST_REGEX_TO_GROUP)
exported = [[(one.pattern, one.flags) for one in group] for group in groups]
print(json.dumps([*exported, keyword.DENYLIST]))
"""


def gate(texts: Sequence[str]) -> list[bool]:
    return [any(findings(text)) for text in texts]


def of_hermes(venv: Path) -> dict[str, Scanner]:
    """Returns Hermes's scanner. Also registers its redactor for the gate, as inside Hermes."""
    path = next(venv.glob("lib/*/site-packages/agent/redact.py"), None)
    if not path:
        sys.exit(f"No Hermes is installed in {venv}. Give --hermes-venv.")
    spec = spec_from_file_location("agent.redact", path)
    module = sys.modules["agent.redact"] = module_from_spec(spec)
    spec.loader.exec_module(module)

    def scan(texts: Sequence[str]) -> list[bool]:
        redact = module.redact_sensitive_text
        return [redact(text, force=True, code_file=True) != text for text in texts]

    return {"Hermes": scan}


def of_detect_secrets(venv: Path) -> Scanner:
    """Scans with detect-secrets' patterns only, as a plugin could: no filters, and no entropy."""
    *groups, words = json.loads(subprocess.check_output([venv / "bin/python", "-c", _EXPORT]))
    formats, named = ([re.compile(*pattern) for pattern in group] for group in groups)
    keyword = re.compile("|".join(words), re.IGNORECASE)

    def holds_one(text: str) -> bool:
        lines = filter(keyword.search, text.splitlines())
        return any(pattern.search(text) for pattern in formats) or any(
            pattern.search(line) for line in lines for pattern in named
        )

    return lambda texts: list(map(holds_one, texts))


def of_gitleaks(path: Path) -> Scanner:
    """Scans with gitleaks' rules file, as a plugin could: with keywords, entropy and allowlists."""
    config = tomllib.loads(path.read_text("utf-8"))
    rules = [rule for rule in config["rules"] if "regex" in rule and "path" not in rule]

    def breaks(rule: dict, text: str) -> bool:
        for match in _from_go(rule["regex"]).finditer(text):
            secret = match[rule["secretGroup"]] if "secretGroup" in rule else _first_group(match)
            lists = [config["allowlist"], *rule.get("allowlists", ())]
            is_allowed = any(_allows(one, match, secret) for one in lists)
            if _entropy(secret) > rule.get("entropy", 0) and not is_allowed:
                return True
        return False

    def holds_one(text: str) -> bool:
        lower = text.lower()
        apt = (rule for rule in rules if any(word in lower for word in rule.get("keywords", [""])))
        return any(breaks(rule, text) for rule in apt)

    return lambda texts: list(map(holds_one, texts))


@cache
def _from_go(pattern: str) -> re.Pattern[str]:
    """Python takes `(?i)` only at the start, so one further in makes it all ignore case."""
    flags = re.ASCII | (re.IGNORECASE if "(?i)" in pattern else 0)
    for go, python in (("(?i)", ""), (r"\z", r"\Z"), ("[:alnum:]", "A-Za-z0-9")):
        pattern = pattern.replace(go, python)
    return re.compile(pattern, flags)


def _first_group(match: re.Match[str]) -> str:
    return next(filter(None, match.groups()), match[0])


def _allows(exceptions: dict, match: re.Match[str], secret: str) -> bool:
    if exceptions.get("condition") == "AND":  # Only in files of certain names.
        return False
    text = match.string
    line = text[text.rfind("\n", 0, match.start()) + 1 : match.end()]
    target = {"match": match[0], "line": line}.get(exceptions.get("regexTarget"), secret)
    return any(word in secret.lower() for word in exceptions.get("stopwords", ())) or any(
        _from_go(pattern).search(target) for pattern in exceptions.get("regexes", ())
    )


def _entropy(text: str) -> float:
    return -sum(n / len(text) * math.log2(n / len(text)) for n in Counter(text).values())
