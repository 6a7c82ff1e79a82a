"""The two harnesses. What is run comes from the roster alone, and never from a task."""

import json
import os
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sync_hermes.api.fleet.roster import Harness
from sync_hermes.api.fleet.secrets import REDEEM_HANDLE, REQUEST_HANDLE
from sync_hermes.api.fleet.work import LONGEST_OUTPUT
from sync_hermes.core.redaction import without_keys
from sync_hermes.core.text import printable, shorten
from sync_hermes.fleet.executor.attempt import Attempt, Why
from sync_hermes.fleet.executor.briefing import Brief, prompt_for
from sync_hermes.fleet.executor.home import persona_of
from sync_hermes.fleet.executor.runtime import Runtime
from sync_hermes.runner import Ending, Outcome, Run, perform
from sync_hermes.runner.closing import last_word, said_under
from sync_hermes.runner.command import run_command
from sync_hermes.runner.hiding import hidden

# Above all, not this agent's own key.
_INHERITED = re.compile(
    r"PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|XDG_\w+|SSL_CERT_\w+|\w+_CA_BUNDLE"
    r"|(?i:(?:https?|all|no)_proxy)"
)
_IN_MEMORY = Path("/dev/shm")
_NOT_FOUND = 127


class Ended(NamedTuple):
    word: str  # Such as COMPLETED or APPROVED. Empty where the run gave none.
    summary: str
    output: str = ""
    is_our_fault: bool = False  # The next task would fail as well.


def carry_out(runtime: Runtime, attempt: Attempt, brief: Brief) -> Ended:
    harness = attempt.harness
    values = secrets_for(runtime, harness, f"The task {brief['id']}")
    own = runtime.home.folder / "work" / brief["id"]
    folder = Path(harness.folder).expanduser() if harness.folder else own
    folder.mkdir(parents=True, exist_ok=True)

    def clean(text: str) -> str:
        return printable(hidden(printable(hidden(text, values.values())), values.values()))

    with _environment(values) as environment:
        if harness.command:
            ended = _by_command(attempt, brief, folder, environment, clean)
        else:
            prompt = prompt_for(brief, harness, persona_of(runtime.assignment))
            ended = _read(
                _by_hermes(runtime, attempt, prompt, folder, environment, values), attempt
            )

    # Cut afterwards, since half a secret is not known for one.
    summary, output = without_keys(clean(ended.summary)), clean(ended.output)
    return ended._replace(
        summary=shorten(summary, 2_000) or "See its output.", output=output[-LONGEST_OUTPUT:]
    )


def try_the_model(runtime: Runtime, attempt: Attempt) -> str | None:
    """Gives what is wrong. Only a real call shows that a model's name and key are good."""
    values = secrets_for(runtime, attempt.harness, "A health check")
    with _environment(values) as environment:
        folder = Path(environment["TMPDIR"])
        outcome = _by_hermes(runtime, attempt, "Reply with OK.", folder, environment, values)
    if outcome.ending in (Ending.ANSWERED, Ending.OUT_OF_TURNS):
        return None
    return shorten(without_keys(hidden(_cause_of(outcome), values.values())), 500)


def secrets_for(runtime: Runtime, harness: Harness, purpose: str) -> dict[str, str]:
    """By variable. They are asked for anew each time, and live in memory only."""
    names, endpoint = dict(harness.secrets), runtime.assignment.endpoint
    if harness.command is None and endpoint and endpoint.secret:
        names[endpoint.variable] = endpoint.secret
    call, asked = runtime.client.call, {"team": runtime.assignment.team, "purpose": purpose}
    return {
        variable: call(REDEEM_HANDLE, handle=call(REQUEST_HANDLE, name=name, **asked).handle).value
        for variable, name in names.items()
    }


@contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[dict[str, str]]:
    """Hermes writes its terminal's variables to a temporary file, which must not reach a disk."""
    in_memory = _IN_MEMORY if os.access(_IN_MEMORY, os.W_OK) else None
    with tempfile.TemporaryDirectory(None, "sync-run-", in_memory, True) as scratch:
        kept = {name: it for name, it in os.environ.items() if _INHERITED.fullmatch(name)}
        yield {**kept, **values, "TMPDIR": scratch}


def _by_command(
    attempt: Attempt,
    brief: Brief,
    folder: Path,
    environment: dict[str, str],
    clean: Callable[[str], str],
) -> Ended:
    assert attempt.harness.command
    program, *arguments = attempt.harness.command
    code, output = run_command(
        [os.path.expanduser(program), *arguments],  # noqa: PTH111 (A Path would drop `./`.)
        folder,
        environment | {"SYNC_TASK_ID": brief["id"]},
        json.dumps(brief).encode(),
        8 * LONGEST_OUTPUT,
        attempt.cancel,
        attempt.progress,
    )
    words = ("APPROVED", "CHANGES_REQUESTED") if attempt.harness.reviews else ("COMPLETED",)
    word = dict(enumerate(words)).get(-1 if code is None else code, "")
    # Cleaned first: a secret may have several lines, and a line may hold only a terminal's codes.
    last = clean(output).strip().rpartition("\n")[2]
    summary = last if code == 0 and last else f"The command exited with {code}. {last}"
    return Ended(word, summary, output, is_our_fault=code == _NOT_FOUND)


def _by_hermes(
    runtime: Runtime,
    attempt: Attempt,
    prompt: str,
    folder: Path,
    environment: dict[str, str],
    values: Mapping[str, str],
) -> Outcome:
    harness = attempt.harness
    run = Run(
        hermes=runtime.hermes[0],
        hermes_home=runtime.home.folder,
        folder=folder,
        prompt=prompt,
        toolsets=harness.tools,
        max_turns=harness.max_turns,
        seconds=harness.seconds,
        skills=harness.skills,
        environment=environment | {"TERMINAL_CWD": str(folder)},
        most_characters=LONGEST_OUTPUT,
        gate=attempt,
        on_usage=attempt.used,
        secret_variables=list(values),
    )
    return perform(run, attempt.cancel)


def _read(outcome: Outcome, attempt: Attempt) -> Ended:
    harness, text = attempt.harness, outcome.text
    if outcome.ending is Ending.ANSWERED:
        label = "VERDICT" if harness.reviews else "STATUS"
        if word := last_word(text, label):
            return Ended(word, said_under(text, "SUMMARY"), text)
        return Ended("", f"Its answer did not end with a {label} line.", text)
    if outcome.ending is Ending.OUT_OF_TURNS:
        attempt.stop(Why.OVER_LIMIT, f"It took its limit of {harness.max_turns} turns.")
    if outcome.ending is Ending.TIMED_OUT:
        attempt.stop(Why.TOO_SLOW, f"It ran for its limit of {harness.seconds:,} seconds.")
    is_ours = outcome.ending in (Ending.NOT_STARTED, Ending.NO_TOOLS, Ending.MODEL_ERROR)
    return Ended("", _cause_of(outcome), is_our_fault=is_ours)


def _cause_of(outcome: Outcome) -> str:
    status = f" (HTTP {outcome.model_status})" if outcome.model_status else ""
    last = outcome.log.strip().rpartition("\n")[2] if outcome.ending is Ending.NOT_STARTED else ""
    return f"Hermes ended with: {outcome.ending.value.replace('_', ' ')}{status}. {last}".strip()
