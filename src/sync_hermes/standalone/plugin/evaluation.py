"""Has the user's own model predict one of their choices, without and then with their profile.

The agent's memory is sent only to that model. The answer may repeat the memory, so it is parsed
here, and the service gets only the probabilities.
"""

import json
import re
import threading
from datetime import datetime
from pathlib import Path
from typing import Any

from ..shared.service import BACKGROUND_SECONDS, Service, ServiceError
from .budget import Budget
from .local_memory import LocalMemory
from .own_model import ModelError, OwnModel, characters_in

_MOST_SKIPPED = 100
_OUT_OF_DATE = 409
_FLAT_OBJECT = re.compile(r"\{[^{}]*\}")
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_.:/@+-]")

_Messages = list[dict[str, str]]


class Evaluation:
    def __init__(self, plugin_folder: Path, model: OwnModel, budget: Budget) -> None:
        self.memory = LocalMemory(plugin_folder)
        self._model = model
        self._budget = budget
        # Maps a prompt to the model's name and probabilities. Kept because a turn may interrupt the
        # two calls for one choice.
        self._answered: dict[str, tuple[str, dict[str, float]]] = {}

    def predict_next(self, service: Service, stop: threading.Event) -> bool:
        """Predicts one choice, and returns whether to continue.

        After a ModelError, that choice is skipped until all the others are done.
        """
        skipped = self._budget.today().get("skipped", [])
        if not self._budget.has_room(calls=1 if self._answered else 2, characters=0):
            return False
        started = service.call("/evaluation/task", {"skip": skipped}, seconds=BACKGROUND_SECONDS)
        if not (task := started["task"]):
            self._budget.note(skipped=[])
            return False
        try:
            return self._predict(service, task, stop)
        except ModelError:
            self._answered.clear()
            self._budget.note(skipped=[*skipped, task["choice_id"]][-_MOST_SKIPPED:])
            raise

    def _predict(self, service: Service, task: dict[str, Any], stop: threading.Event) -> bool:
        known_at = datetime.fromisoformat(task["known_at"])
        entries, in_hindsight = self.memory.before(known_at.timestamp())
        both = [_messages(task, entries, profile) for profile in ("", task["profile"])]
        prompts = {json.dumps(messages): messages for messages in both}
        self._answered = {it: answer for it, answer in self._answered.items() if it in prompts}
        unasked = {it: messages for it, messages in prompts.items() if it not in self._answered}
        if not self._budget.has_room(len(unasked), sum(map(characters_in, unasked.values()))):
            return False
        for prompt, messages in unasked.items():
            if stop.is_set():
                return True
            if not self._budget.charge(characters_in(messages)):
                return False
            text, model = self._model.reply(messages)
            self._answered[prompt] = model, _odds_in(text, task["letters"])

        (model, without), (second_model, with_profile) = map(self._answered.__getitem__, prompts)
        if model != second_model:
            raise ModelError("Two different models answered, so their answers do not compare.")
        answer = {
            "choice_id": task["choice_id"],
            "revision": task["revision"],
            "model": _NOT_IN_A_NAME.sub("-", model)[:100] or "default",
            "without": without,
            "with_profile": with_profile,
            "in_hindsight": in_hindsight,
        }
        try:
            service.call("/evaluation/answer", answer, seconds=BACKGROUND_SECONDS)
        except ServiceError as error:
            if error.status != _OUT_OF_DATE:
                raise
        self._answered.clear()
        return True


def _messages(task: dict[str, Any], entries: list[str], profile: str) -> _Messages:
    """Builds the prompt. Memory entries are JSON strings, so they cannot pose as instructions."""
    memory = f"What their assistant knows of them: {json.dumps(entries, ensure_ascii=False)}"
    told = "\n\n".join(filter(None, [task["instructions"], memory if entries else "", profile]))
    return [{"role": "system", "content": told}, {"role": "user", "content": task["question"]}]


def _odds_in(text: str, letters: list[str]) -> dict[str, float]:
    """Parses probabilities or percentages from the last JSON object, after any reasoning."""
    try:
        said = json.loads(_FLAT_OBJECT.findall(text.rpartition("</think>")[2])[-1])
    except (IndexError, ValueError):
        raise ModelError("Your model's prediction held no whole JSON object.") from None
    are_odds = all(type(it) in (int, float) and 0 <= it <= 100 for it in said.values())
    if not (are_odds and said.keys() <= set(letters) and (total := sum(said.values()))):
        raise ModelError("Your model's prediction did not give the options' letters probabilities.")
    return {letter: said.get(letter, 0) / total for letter in letters}
