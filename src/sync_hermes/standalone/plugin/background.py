"""Runs readings and the evaluation on the user's own model between turns, if they consented."""

import logging
import os
import threading
import time
from contextvars import copy_context
from pathlib import Path

from ..shared.installation import Installation
from ..shared.service import BACKGROUND_SECONDS, Service, ServiceError
from .budget import Budget
from .evaluation import Evaluation
from .own_model import ModelError, OwnModel, characters_in, messages_for

IDLE_SECONDS = 10  # Wait after a turn. A one-question run exits before this, and spends nothing.

_PAUSE_SECONDS = 15 * 60  # After the service had nothing to read.
_INSTRUCTION_CHARACTERS = 3_000
_FEWEST_CHARACTERS, _MOST_CHARACTERS = 2_000, 30_000
# Each kind of reading, and how many new choices justify a model call.
_KINDS = {"record": 1, "principles": 5}
_EVALUATION = "evaluation"

_log = logging.getLogger(__name__)


class Background:
    def __init__(self, plugin_folder: Path, model: OwnModel) -> None:
        self._folder = plugin_folder
        self._model = model
        self._budget = Budget(plugin_folder)
        self._evaluation = Evaluation(plugin_folder, model, self._budget)
        self._turn_began = threading.Event()
        self._running = threading.Lock()

    def before_turn(self, **_: object) -> None:
        """Stops new background calls, since a local model would make the turn wait for them."""
        self._turn_began.set()

    def after_turn(self, **_: object) -> None:
        self._turn_began.set()  # Ends the wait of an earlier thread.
        if os.environ.get("HERMES_IGNORE_RULES") == "1":  # A bounded run, for someone else.
            return
        if _kinds_agreed_to(Installation.read(self._folder)):
            self._turn_began = threading.Event()
            # Copy the turn's context: on a gateway it selects the home and the credentials.
            arguments = (self._when_idle, self._turn_began)
            run = copy_context().run
            threading.Thread(target=run, name="sync-reading", args=arguments, daemon=True).start()

    def _when_idle(self, turn_began: threading.Event) -> None:
        if turn_began.wait(IDLE_SECONDS) or not self._running.acquire(blocking=False):
            return
        try:
            if Installation.read(self._folder).evaluate:
                self._evaluation.memory.date_entries()
            if time.time() >= self._budget.today().get("next_look", 0):
                self.read_what_is_due(turn_began)
        except OSError as error:
            _log.warning("Sync reads nothing, since it cannot keep its budget: %s", error)
        finally:
            self._running.release()

    def read_what_is_due(self, stop: threading.Event) -> None:
        """Alternates between the kinds, so one kind's backlog cannot use up the day's budget."""
        installation, paused = Installation.read(self._folder), self._budget.today()["paused"]
        service = installation.service(self._folder.parent.parent)
        kinds = [kind for kind in _kinds_agreed_to(installation) if kind not in paused]
        while kinds and not stop.is_set():
            kind = kinds.pop(0)
            try:
                if (
                    self._evaluate(service, stop)
                    if kind == _EVALUATION
                    else self._read(service, kind)
                ):
                    kinds.append(kind)
            except ServiceError as error:  # Do not pause this kind: the next check tries it again.
                self._note_problem(kind, f"Nothing was done for the {kind}, because {error}.")
        if not kinds:
            self._budget.note(next_look=time.time() + _PAUSE_SECONDS)

    def _read(self, service: Service, kind: str) -> bool:
        """Does one reading, and returns whether to continue with this kind."""
        longest = self._budget.today().get("longest", _MOST_CHARACTERS)
        room = min(longest, self._budget.characters_left() - _INSTRUCTION_CHARACTERS)
        if room < _FEWEST_CHARACTERS:
            return False
        asked = {"kind": kind, "most_characters": room, "fewest_new": _KINDS[kind]}
        if not (task := service.call("/readings", asked, seconds=BACKGROUND_SECONDS)["task"]):
            return False
        messages = messages_for(task)
        if not self._budget.charge(characters_in(messages)):
            return False
        try:
            answer = {"answer": self._model.answer(messages)}
        except ModelError as error:
            return self._failed(kind, str(error), longest)
        outcome = service.call(f"/readings/{task['id']}/answer", answer, seconds=BACKGROUND_SECONDS)
        if not outcome["done"]:
            return self._failed(kind, " ".join(outcome["problems"]), longest)
        self._budget.note(longest=min(longest + _FEWEST_CHARACTERS, _MOST_CHARACTERS))
        self._note_problem(kind, None)
        return True

    def _evaluate(self, service: Service, stop: threading.Event) -> bool:
        try:
            goes_on = self._evaluation.predict_next(service, stop)
        except ModelError as error:
            self._pause(_EVALUATION, str(error))
            return False
        self._note_problem(_EVALUATION, None)
        return goes_on

    def _failed(self, kind: str, problem: str, longest: int) -> bool:
        """Pauses the kind until tomorrow, and halves the text in case it overflowed the context."""
        self._budget.note(longest=max(longest // 2, 2 * _FEWEST_CHARACTERS))
        self._pause(kind, problem)
        return False

    def _pause(self, kind: str, problem: str) -> None:
        self._budget.note(paused=[*self._budget.today()["paused"], kind])
        self._note_problem(kind, problem)

    def _note_problem(self, kind: str, problem: str | None) -> None:
        problems = {**self._budget.today()["problems"], kind: problem}
        self._budget.note(problems={name: text for name, text in problems.items() if text})
        if problem:
            _log.warning("Sync's work of the kind '%s' failed. %s", kind, problem)


def _kinds_agreed_to(installation: Installation) -> list[str]:
    readings = list(_KINDS) if installation.reflect else []
    return [*readings, _EVALUATION] if installation.evaluate else readings
