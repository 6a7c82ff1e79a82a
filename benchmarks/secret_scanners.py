"""The token gate and its peers. Each says, of every text, whether it holds a secret."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

from sync_hermes.hosts.plugin.rules.secrets import findings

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
    """Also puts its redactor where the gate finds it, as it does inside Hermes."""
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
    """Its patterns, which are all that a plugin could take along: no filters, and no entropy."""
    *groups, words = json.loads(subprocess.check_output([venv / "bin/python", "-c", _EXPORT]))
    formats, named = ([re.compile(*pattern) for pattern in group] for group in groups)
    keyword = re.compile("|".join(words), re.IGNORECASE)

    def holds_one(text: str) -> bool:
        lines = filter(keyword.search, text.splitlines())
        return any(pattern.search(text) for pattern in formats) or any(
            pattern.search(line) for line in lines for pattern in named
        )

    return lambda texts: list(map(holds_one, texts))


def of_gitleaks(program: Path) -> Scanner:
    def scan(texts: Sequence[str]) -> list[bool]:
        with tempfile.TemporaryDirectory() as scratch:
            folder, report = Path(scratch, "code"), Path(scratch, "report.json")
            folder.mkdir()
            for number, text in enumerate(texts):
                (folder / f"{number}.py").write_text(text, "utf-8")
            options = ["--exit-code=0", "--no-banner", "--log-level=error", "--report-path", report]
            subprocess.run([program, "dir", folder, *options], check=True)
            flagged = {int(Path(one["File"]).stem) for one in json.loads(report.read_bytes())}
        return [number in flagged for number in range(len(texts))]

    return scan


def processor_seconds() -> float:
    """Of this process and of those that it ran."""
    return sum(os.times()[:4])
