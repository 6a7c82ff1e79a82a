"""Keeps credentials out of the code that the model runs, and out of the output that it reads."""

import json
from collections.abc import Sequence

from ...shared.secrets import findings, redacted
from ...shared.secrets.known_values import EnvSecret, secrets_in
from ..events import Breach, ToolCall
from .base import RuleGroup

_NO_TOKENS = "gates.no_tokens_in_code"
_REDACT = "gates.redact_terminal_output"
_WITH_OUTPUT = ("terminal", "read_terminal", "process", "process_manage", "execute_code")
_LONGEST_CODE = 2_000_000  # Characters: several times what a model can write in one reply.

# In the terminal, since Hermes takes secrets out of the environment of `execute_code`.
_INSTEAD = (
    "Write a script file that reads the credential from the environment (os.environ), and run it "
    "with the terminal tool. If no variable holds it yet, ask the user to add one to .env. Do not "
    "put the value in the file or the command, and do not split or encode it. If it is no "
    "credential, have the code read it from where you found it."
)


class Credentials(RuleGroup):
    def block(self, call: ToolCall) -> Breach | None:
        if call.name != "execute_code" or not call.turn.rules[_NO_TOKENS]:
            return None
        code = call.text("code")
        if len(code) > _LONGEST_CODE:
            why = f"Code of over {_LONGEST_CODE:,} characters is too long to check for credentials."
            return Breach(_NO_TOKENS, f"{why} Have it read its data from a file.")
        if not (found := next(findings(code, secrets_in(call.turn.places.env)), None)):
            return None
        line = code.count("\n", 0, found.start) + 1
        why = f"Line {line} of the code holds what looks like {found.kind}."
        return Breach(_NO_TOKENS, f"{why} {_INSTEAD}")

    def clean(self, call: ToolCall, result: str) -> str:
        if call.name not in _WITH_OUTPUT or not call.turn.rules[_REDACT]:
            return result
        known = secrets_in(call.turn.places.env)
        try:
            parsed = json.loads(result)
        except ValueError:
            return redacted(result, known)
        cleaned = _cleaned(parsed, known)
        return result if cleaned == parsed else json.dumps(cleaned, ensure_ascii=False)


def _cleaned(value: object, known: Sequence[EnvSecret]) -> object:
    """Redacts each string separately, so escapes cannot hide a key and the JSON stays valid."""
    if isinstance(value, dict):
        return {name: _cleaned(item, known) for name, item in value.items()}
    if isinstance(value, list):
        return [_cleaned(item, known) for item in value]
    return redacted(value, known) if isinstance(value, str) else value
