"""A made-up respondent. They stand in for a person, and prove nothing about real ones."""

from sync_hermes.api.interview import ANSWER_DILEMMA, GET_INTERVIEW
from sync_hermes.people.interview.dilemmas import dilemmas
from sync_hermes.people.signals.catalog import NAMES


def option_for(dilemma_id, signal):
    """That signal's, if it is on offer. Else any, by no one order of the signals."""
    options = dilemmas()[dilemma_id].options
    return options.get(signal) or options[sorted(options, key=NAMES.index)[len(dilemma_id) % 3]]


def sit(site, person, signal, count=15, whys=()):
    """Gives the state after the last answer. The whys go with the picks of that signal."""
    state, whys = site.operator.call(GET_INTERVIEW, person=person), iter(whys)
    for _ in range(count):
        id_ = state.next.id
        why = next(whys, "") if signal in dilemmas()[id_].options else ""
        answer = {"dilemma": id_, "choice": option_for(id_, signal), "why": why}
        state = site.operator.call(ANSWER_DILEMMA, person=person, **answer)
    return state
