"""Answers an open question with one run of Hermes, which can read only what the caller may."""

import asyncio
import os
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from sync_hermes.core.errors import Unavailable
from sync_hermes.core.text import printable
from sync_hermes.hosts.connection import SERVER_NAME
from sync_hermes.standalone.runner import Ending, Outcome, Run, perform
from sync_hermes.standalone.shared.secrets.redaction import redact
from sync_hermes.surfaces.orchestrator.hermes_files import READ_SKILLS, skill_name
from sync_hermes.surfaces.orchestrator.home import OrchestratorHome, Setup
from sync_hermes.surfaces.orchestrator.reasoning.model_settings import ModelSettings
from sync_hermes.surfaces.orchestrator.reasoning.relay import Relay
from sync_hermes.surfaces.orchestrator.reasoning.run_home import (
    check_seal,
    run_environment,
    run_folder,
    sweep,
    write_run_home,
)
from sync_hermes.surfaces.orchestrator.reasoning.tools import Tools
from sync_hermes.surfaces.orchestrator.reasoning.wording import MOST_ANSWER, cause_of, prompt_for
from sync_hermes.surfaces.orchestrator.service_client import CallerClient


@dataclass(frozen=True)
class Reasoned:
    text: str
    used: list[tuple[str, dict[str, Any]]]  # Each skill that answered, with its result.


class Reasoner:
    def __init__(self, home: OrchestratorHome, setup: Setup) -> None:
        self._home, self._setup = home, setup
        self._runs = home.folder / "runs"
        self._model = ModelSettings.of(home, setup)
        self._slots = asyncio.Semaphore(setup.runs_at_once)
        # A separate pool, so that long runs cannot exhaust the default one, which does DNS lookups.
        self._threads = ThreadPoolExecutor(setup.runs_at_once, thread_name_prefix="run")
        self.is_ready = os.name == "posix" and bool(setup.hermes) and self._model.names_a_model
        sweep(self._runs)

    async def answer(
        self, caller: CallerClient, question: str, person: str, teams: Sequence[str]
    ) -> Reasoned:
        if not self.is_ready:
            raise Unavailable(
                "Open questions need Hermes, and a model in config.yaml in the orchestrator's "
                "home. Ask for one skill at a time, or tell whoever runs the orchestrator."
            )
        check_seal(self._home.folder)
        prompt = prompt_for(question.replace(caller.key, "(redacted)"), person, teams)
        until, cancel = time.monotonic() + self._setup.run_seconds, threading.Event()
        tools = Tools(caller, on_failure=cancel.set)
        await self._acquire_slot()
        try:
            outcome = await self._run(Relay(tools), prompt, until, cancel)
        except OSError as error:
            raise Unavailable(
                f"The orchestrator could not prepare a run ({error.strerror}). Tell whoever runs "
                "it to check that it can write in its home."
            ) from None
        finally:
            self._slots.release()

        if tools.failure:
            raise Unavailable(f"The answer was given up, since a read failed. {tools.failure}")
        if outcome.ending is Ending.ANSWERED and not tools.were_listed:
            outcome = Outcome(Ending.NO_TOOLS)
        if outcome.ending is not Ending.ANSWERED:
            raise Unavailable(cause_of(outcome, self._setup))
        return Reasoned(redact(printable(outcome.text)).strip(), tools.used)

    async def _acquire_slot(self) -> None:
        """Waits for a free slot. Gives up with a third of the time left, too little for a run."""
        try:
            async with asyncio.timeout(self._setup.run_seconds * 2 / 3):
                await self._slots.acquire()
        except TimeoutError:
            raise Unavailable(
                "The orchestrator was busy with other open questions. Try again soon, or ask for "
                "one skill at a time."
            ) from None

    async def _run(
        self, relay: Relay, prompt: str, until: float, cancel: threading.Event
    ) -> Outcome:
        async with relay.serving() as url:
            running = asyncio.wrap_future(
                self._threads.submit(self._perform, url, relay.token, prompt, until, cancel)
            )
            try:
                return await asyncio.shield(running)
            except asyncio.CancelledError:
                cancel.set()
                await asyncio.wait([running])
                raise

    def _perform(
        self, url: str, token: str, prompt: str, until: float, cancel: threading.Event
    ) -> Outcome:
        """Runs Hermes, and cleans up in this thread so that a second cancel cannot interrupt."""
        assert self._setup.hermes
        with run_folder(self._runs) as folder:
            write_run_home(folder / "hermes", self._home.folder, self._model, url, token)
            run = Run(
                hermes=self._setup.hermes,
                hermes_home=folder / "hermes",
                folder=folder,
                prompt=prompt,
                toolsets=[SERVER_NAME],
                max_turns=self._setup.max_turns,
                seconds=until - time.monotonic(),
                skills=[skill_name(skill_id) for skill_id in READ_SKILLS],
                environment=run_environment(folder, self._model),
                most_characters=MOST_ANSWER,
            )
            return perform(run, cancel)
