"""Runs a task as a command or through Hermes. Only the roster says what to run, never a task."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sync_hermes.api.fleet.roster import Harness
from sync_hermes.api.fleet.secrets import REDEEM_HANDLE, REQUEST_HANDLE
from sync_hermes.api.fleet.work import LONGEST_OUTPUT
from sync_hermes.core.errors import NotFound
from sync_hermes.core.text import printable, shorten
from sync_hermes.hosts.fleet_executor.attempt import Attempt, StopReason
from sync_hermes.hosts.fleet_executor.briefing import Brief, prompt_for
from sync_hermes.hosts.fleet_executor.home import persona_of
from sync_hermes.hosts.fleet_executor.runtime import Runtime
from sync_hermes.standalone.runner import Ending, Outcome, Run, perform
from sync_hermes.standalone.runner.command import run_command
from sync_hermes.standalone.runner.final_lines import labelled_value, value_on_last_line
from sync_hermes.standalone.runner.known_secrets import hidden
from sync_hermes.standalone.shared.secrets.redaction import without_keys

# The variables that a run inherits. This agent's own key must not be among them.
_INHERITED = re.compile(
    r"PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|XDG_\w+|SSL_CERT_\w+|\w+_CA_BUNDLE"
    r"|(?i:(?:https?|all|no)_proxy)"
)
_IN_MEMORY = Path("/dev/shm")
_NOT_FOUND = 127
HEALTH_CHECK = Harness(max_turns=1, seconds=120)


class RunResult(NamedTuple):
    word: str  # Such as COMPLETED or APPROVED. Empty where the run gave none.
    summary: str
    output: str = ""
    is_our_fault: bool = False  # The agent is at fault, so the next task would fail too.


def carry_out(runtime: Runtime, attempt: Attempt, brief: Brief) -> RunResult:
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

    # Redact before shortening, since a secret that is cut short is not recognized.
    summary, output = without_keys(clean(ended.summary)), clean(ended.output)
    return ended._replace(
        summary=shorten(summary, 2_000) or "See its output.", output=output[-LONGEST_OUTPUT:]
    )


def try_the_model(runtime: Runtime, attempt: Attempt) -> str | None:
    """Returns the model's fault, or None. Only a real call shows that its name and key work."""
    values = secrets_for(runtime, attempt.harness, "A health check")
    with _environment(values) as environment:
        folder = Path(environment["TMPDIR"])
        outcome = _by_hermes(runtime, attempt, "Reply with OK.", folder, environment, values)
    if outcome.ending in (Ending.ANSWERED, Ending.OUT_OF_TURNS):
        return None
    return shorten(without_keys(hidden(_cause_of(outcome), values.values())), 500)


def secrets_for(runtime: Runtime, harness: Harness, purpose: str) -> dict[str, str]:
    """Maps variables to secret values, which are fetched for each run and kept only in memory."""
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
    """Puts TMPDIR in memory if possible, since Hermes writes its terminal's variables there."""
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
) -> RunResult:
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
    # Clean first: a secret may span lines, and the last line may be only escape codes.
    last = clean(output).strip().rpartition("\n")[2]
    summary = last if code == 0 and last else f"The command exited with {code}. {last}"
    return RunResult(word, summary, output, is_our_fault=code == _NOT_FOUND)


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


def _read(outcome: Outcome, attempt: Attempt) -> RunResult:
    harness, text = attempt.harness, outcome.text
    if outcome.ending is Ending.ANSWERED:
        label = "VERDICT" if harness.reviews else "STATUS"
        if word := value_on_last_line(text, label):
            return RunResult(word, labelled_value(text, "SUMMARY"), text)
        return RunResult("", f"Its answer did not end with a {label} line.", text)
    if outcome.ending is Ending.OUT_OF_TURNS:
        attempt.stop(StopReason.OVER_LIMIT, f"It took its limit of {harness.max_turns} turns.")
    if outcome.ending is Ending.TIMED_OUT:
        attempt.stop(StopReason.TOO_SLOW, f"It ran for its limit of {harness.seconds:,} seconds.")
    is_ours = outcome.ending in (Ending.NOT_STARTED, Ending.NO_TOOLS, Ending.MODEL_ERROR)
    return RunResult("", _cause_of(outcome), is_our_fault=is_ours)


def _cause_of(outcome: Outcome) -> str:
    status = f" (HTTP {outcome.model_status})" if outcome.model_status else ""
    last = outcome.log.strip().rpartition("\n")[2] if outcome.ending is Ending.NOT_STARTED else ""
    return f"Hermes ended with: {outcome.ending.value.replace('_', ' ')}{status}. {last}".strip()


def check_requirements(runtime: Runtime) -> None:
    """Checks secrets, programs and skills first, so no task loses an attempt to a missing one."""
    skills = runtime.home.folder / "skills"
    for name, harness in runtime.assignment.harnesses.items():
        if harness.secrets:
            secrets_for(runtime, harness, "A health check")
        program = os.path.expanduser(harness.command[0]) if harness.command else ""  # noqa: PTH111
        is_in_its_folder = "/" in program and not program.startswith("/")
        if program and not is_in_its_folder and not shutil.which(program):
            raise NotFound(f"The harness {name} runs {program}, which this machine lacks.")
        for skill in harness.skills:
            if not any(skills.glob(f"**/{skill}/SKILL.md")):
                raise NotFound(f"The harness {name} needs the skill {skill}. Put it in a manifest.")
