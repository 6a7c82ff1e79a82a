"""The reader is scripted, which proves the plumbing only."""

from functools import partial

from sync_hermes.api.ledger.waiting import GET_WAITING
from sync_hermes.api.principles import CONFIRM_PRINCIPLE, JUDGE_CHOICE
from sync_hermes.api.readings import START_READING, SUBMIT_READING
from tests.support.principled import RULE, judging, later, principles_of, read


def tally(site):
    [one] = principles_of(site)
    return one.kept, one.broken, one.unjudged


def test_a_later_choice_is_unjudged_until_a_reader_judges_it(site, agent, held):
    site.record([later(1, "Six months", "short is how I like it")])
    assert tally(site) == (3, 0, 1)

    read(agent, "record", partial(judging, verdict="kept"))

    assert tally(site) == (4, 0, 0)
    assert principles_of(site)[0].record[0].quote == "short is how I like it"
    assert "(kept 4)" in site.profile("member").context_block
    assert agent.call(START_READING, kind="record").task is None


def test_a_verdict_with_a_false_quote_leaves_the_choice_unjudged(site, agent, held):
    site.record([later(1)])

    outcome = read(agent, "record", lambda text: judging(text.replace("price", "moon")))

    assert (outcome.done, outcome.problems) == (False, ["A quote for decision 1 is not in it."])
    assert tally(site) == (3, 0, 1)


def test_broken_twice_running_it_is_asked_about_and_stays_as_it_is(site, agent, person, held):
    for number, waits in ((1, 0), (2, 1)):
        site.record([later(number)])
        read(agent, "record", judging)
        assert person.call(GET_WAITING).total == waits

    [question] = person.call(GET_WAITING).items
    assert (question.kind, question.id) == ("principle", held.id)
    assert f'"{RULE}" (kept 3, broken 2, the last two broke it)' in (
        site.profile("member").context_block
    )

    site.clock.advance(1)
    person.call(CONFIRM_PRINCIPLE, id=held.id)

    assert (person.call(GET_WAITING).total, tally(site)) == (0, (3, 2, 0))


def test_a_choice_that_keeps_it_between_two_breaks_raises_no_question(site, agent, person, held):
    for number, verdict in enumerate(["broken", "kept", "broken"], 1):
        site.record([later(number)])
        read(agent, "record", partial(judging, verdict=verdict))

    assert (person.call(GET_WAITING).total, tally(site)) == (0, (4, 2, 0))


def test_the_person_overrules_a_reader_and_no_reader_overrules_them(site, agent, person, held):
    site.record([later(1)])
    slow = agent.call(START_READING, kind="record").task
    read(agent, "record", judging)
    [judged] = principles_of(site)[0].record

    person.call(JUDGE_CHOICE, id=held.id, choice_id=judged.choice_id, verdict="kept")
    agent.call(SUBMIT_READING, id=slow.id, answer=judging(slow.text))

    assert tally(site) == (4, 0, 0)
    assert principles_of(site)[0].record[0].judged_by == "person"


def test_a_changed_choice_or_a_new_wording_is_judged_again(site, agent, person, held):
    site.record([later(1)])
    read(agent, "record", judging)

    site.record([{**later(1), "choice": "Something else"}])
    assert tally(site) == (3, 0, 1)

    read(agent, "record", judging)
    person.call(CONFIRM_PRINCIPLE, id=held.id, text="Signs nothing for more than three years.")
    assert tally(site) == (3, 0, 1)


def test_history_that_is_imported_later_cannot_break_it(site, agent, held):
    site.record([{**later(1), "decided_at": "2019-05-01"}])

    assert tally(site) == (3, 0, 0)
    assert agent.call(START_READING, kind="record").task is None


def test_agreeing_with_its_evidence_keeps_the_quote(site, person, held):
    person.call(JUDGE_CHOICE, id=held.id, choice_id=held.evidence[0].choice_id, verdict="kept")

    assert principles_of(site) == [held]
