"""Calls the user's own model through Hermes, with no tools."""

import json
import sys
from typing import Any

COMMAND = "sync-read"
REPLY_MARK = "SYNC_READING "

_SECONDS = 600


class ModelError(Exception):
    """Its message never quotes the prompt, as the provider's error might."""


class OwnModel:
    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx

    def answer(self, messages: list[dict[str, str]]) -> str:
        return self.reply(messages)[0]

    def reply(self, messages: list[dict[str, str]]) -> tuple[str, str]:
        """Returns the answer's text and the model's name."""
        try:
            result = self._ctx.llm.complete(messages, timeout=_SECONDS, purpose="sync")
            return str(result.text), str(result.model)
        except Exception as error:  # Each provider has its own exception types.
            status = getattr(error, "status_code", None)
            cause = f"status {status}" if status else type(error).__name__
            raise ModelError(f"Your model gave no answer ({cause}).") from None

    def run_command(self, _: object) -> None:
        """Implements `hermes sync-read`, which `sync-hermes reflect` feeds a task on stdin."""
        try:
            reply = {"answer": self.answer(messages_for(json.loads(sys.stdin.buffer.read())))}
        except ModelError as error:
            reply = {"error": str(error)}
        print(f"\n{REPLY_MARK}{json.dumps(reply)}")


def characters_in(messages: list[dict[str, str]]) -> int:
    return sum(len(message["content"]) for message in messages)


def messages_for(task: dict[str, Any]) -> list[dict[str, str]]:
    """The schema is in the prompt, since some providers refuse or ignore it anywhere else."""
    told = (
        f"{task['instructions']}\n\nThe answer's JSON Schema: {json.dumps(task['answer_schema'])}"
    )
    return [{"role": "system", "content": told}, {"role": "user", "content": task["text"]}]
