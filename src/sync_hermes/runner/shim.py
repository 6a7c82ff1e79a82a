"""Runs in Hermes's own Python. It takes its order from standard input, where `ps` cannot see it.

Standard output carries only reports, one JSON object on a line. Hermes's exit code and output
would not do: it exits 0 when it runs out of turns, and prints warnings among its answer.
"""

import json
import os
import select
import signal
import sys
import threading
from contextlib import suppress
from importlib import import_module
from typing import Any, TextIO


def main() -> None:
    order = json.loads(sys.stdin.buffer.readline())
    lifeline, reports = os.dup(0), os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    threading.Thread(target=_die_with, args=(lifeline, order["seconds"]), daemon=True).start()

    sys.argv = ["hermes", *order["arguments"]]
    hermes = import_module("hermes_cli.main")
    with suppress(ImportError):  # The update check has no switch.
        vars(import_module("hermes_cli.banner"))["prefetch_update_check"] = lambda: None
    _watch(import_module("run_agent").AIAgent, reports, order["most_characters"])
    sys.exit(hermes.main())


def _die_with(lifeline: int, seconds: float) -> None:
    """The pipe closes however the parent dies. The time limit is for a parent that is frozen."""
    select.select([lifeline], [], [], seconds)
    os.killpg(0, signal.SIGKILL)


def _watch(agent_class: Any, reports: TextIO, most_characters: int) -> None:
    converse = agent_class.run_conversation

    def watched(agent: Any, *arguments: Any, **options: Any) -> Any:
        agent_class.run_conversation = converse  # Later conversations are those of its helpers.
        if not getattr(agent, "tools", True):
            print(json.dumps({"stage": "no_tools"}), file=reports)
            sys.exit(1)
        print(json.dumps({"stage": "started"}), file=reports)
        result = converse(agent, *arguments, **options)
        text = str(result.get("final_response") or "")
        report = {
            "stage": "ended",
            "text": text[:most_characters],
            "cut": len(text) > most_characters,
            "completed": bool(result.get("completed"))
            and not any(map(result.get, ("failed", "partial", "interrupted"))),
            "reason": str(result.get("turn_exit_reason") or "")[:200],
            "error": str(result.get("error") or "")[:200],
        }
        print(json.dumps(report), file=reports)
        return result

    agent_class.run_conversation = watched


if __name__ == "__main__":
    main()
