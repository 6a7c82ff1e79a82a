"""Forecasts for one caller, from the votes that this caller's forecasts may rest on."""

from typing import NamedTuple

from sync_hermes.access.call import Call
from sync_hermes.core.errors import Invalid
from sync_hermes.core.text import shorten
from sync_hermes.forecasts import store
from sync_hermes.forecasts.model.ballots import Ballot, Floats, in_whole_groups
from sync_hermes.forecasts.model.clues import Clues, gather
from sync_hermes.forecasts.model.fitting import fit
from sync_hermes.forecasts.model.memory import Memory
from sync_hermes.signals.store import disputed_signals

NOBODY = 0  # The id of someone who has no choices.

_QUICK_SAMPLE = 200  # Where no weights are stored.


class Foreseen(NamedTuple):
    probabilities: dict[str, float]
    base_rates: dict[str, float]
    clues: Clues
    options_stated: bool


class Forecaster:
    """The operator can read every vote anyway. A key sees colleagues' in whole groups only."""

    def __init__(self, call: Call, person_ids: set[int]) -> None:
        team, own = call.target.team, call.caller.person
        votes = store.load_votes(call.db, team.id)[0] if team else []
        if own:
            votes = in_whole_groups(votes, but_of=own.id)
        self.fit = (team and store.load_fit(call.db, team.id)) or fit(votes, _QUICK_SAMPLE)
        self._memory = Memory(votes)
        self._disputed = disputed_signals(call.db, person_ids)

    def foresee(self, person_id: int, ref: str, ballot: Ballot, at: float) -> Foreseen:
        # The order in which answers were first given would tell who gave which.
        options = ballot.options or sorted(self._memory.options_of(ballot), key=lambda o: o.label)
        if not options:
            raise Invalid(f"The options of '{shorten(ref)}' are not known. Give them.")
        clues = gather(self._memory, person_id, ballot, options, at, self._disputed[person_id])
        texts = [option.text for option in options]
        return Foreseen(
            _shown(texts, self.fit.forecast(clues)),
            _shown(texts, clues.anyone),
            clues,
            bool(ballot.options),
        )


def _shown(options: list[str], probabilities: Floats) -> dict[str, float]:
    """To six places, and still adding up to 1."""
    rounded = probabilities.round(6)
    rounded[rounded.argmax()] += 1 - rounded.sum()
    return dict(zip(options, rounded.round(6).tolist(), strict=True))
