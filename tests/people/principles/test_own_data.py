import pytest

from sync_hermes.api.choices import DELETE_CHOICE
from sync_hermes.api.merging import MERGE_PEOPLE
from sync_hermes.api.personal_data import ERASE_PERSON, EXPORT_PERSON
from sync_hermes.api.principles import ADD_PRINCIPLE
from sync_hermes.api.profiles import UNDO_CORRECTION, WITHDRAW_QUOTE
from sync_hermes.api.readings import START_READING
from tests.support.principled import (
    COPIER,
    QUOTES,
    RULE,
    confirm_all,
    decision,
    judging,
    later,
    principles_of,
    proposing,
    read,
)


def test_an_export_holds_principles_and_their_record(site, agent, person, held):
    site.record([later(1)])
    read(agent, "record", judging)

    data = person.call(EXPORT_PERSON).data

    assert [one["text"] for one in data["principles"]] == [RULE]
    verdicts = sorted(one["verdict"] for one in data["principle_records"])
    assert verdicts == ["broken", "kept", "kept", "kept"]


def test_erasing_leaves_no_principle_quote_or_open_reading(site, agent, held):
    site.record([later(1)])
    agent.call(START_READING)

    site.operator.call(ERASE_PERSON, person="member", confirm="member")

    assert not [words for words in (RULE, *QUOTES) if words in site.dump()]
    assert site.sql("SELECT * FROM readings") == site.sql("SELECT * FROM reason_vectors") == []


def test_a_merge_keeps_the_principles_of_both(site, held):
    site.record([decision("van", "Buy a van?", "No|Yes", "we can hire one", "2025-06-01", "twin")])
    site.operator.call(ADD_PRINCIPLE, person="twin", text="Hires before buying.")

    site.operator.call(MERGE_PEOPLE, old="member", into="twin")

    merged = site.profile("twin", situation="Should I take a five-year lease on the warehouse?")
    assert [(one.text, one.kept) for one in merged.principles] == [
        ("Hires before buying.", 0),
        (RULE, 3),
    ]
    assert merged.precedents[0].scenario == "lease"


def test_a_withdrawn_quote_leaves_the_evidence_until_that_is_undone(site, person, held):
    made = person.call(WITHDRAW_QUOTE, quote=QUOTES[1])

    assert QUOTES[1] not in site.profile("member").model_dump_json()
    assert principles_of(site)[0].kept == 2

    person.call(UNDO_CORRECTION, id=made.id)
    assert principles_of(site) == [held]


@pytest.mark.parametrize(
    ("reason", "quote", "withdrawn"),
    [
        ("Since May my illness is back. Three years is too long.", "illness is back. Three", "May"),
        ("我父亲去年破产了所以我不想被套牢。就签一年。", "父亲去年破产了", "不想被套牢"),
    ],
    ids=["over two sentences", "Chinese"],
)
def test_a_quote_goes_with_any_sentence_that_it_touches(site, agent, reason, quote, withdrawn):
    site.record([{**COPIER, "rationale": reason}])
    read(agent, "principles", lambda text: proposing(text, quotes=[*QUOTES, quote]))
    confirm_all(site)

    site.operator.call(WITHDRAW_QUOTE, person="member", quote=withdrawn)

    assert [one.quote for one in principles_of(site)[0].evidence] == QUOTES[1::-1]


def test_a_principle_read_from_withdrawn_words_waits_to_be_confirmed_again(site, person, held):
    person.call(WITHDRAW_QUOTE, quote=QUOTES[1])
    assert RULE not in site.profile("member").model_dump_json()

    site.clock.advance(1)
    confirm_all(site)

    assert RULE in site.profile("member").context_block


def test_a_models_wording_that_repeats_withdrawn_words_reaches_no_agent(site, agent, person):
    read(agent, "principles", lambda text: proposing(text, "I want to be able to walk away"))
    [proposal] = principles_of(site)
    site.member("member").post(f"/principles/{proposal.id}/confirm", json={}).raise_for_status()

    person.call(WITHDRAW_QUOTE, quote=QUOTES[1])

    assert site.profile("member").principles == []
    assert principles_of(site)[0].withheld


def test_deleting_a_choice_takes_its_quote_and_a_proposal_that_needed_it(site, agent, person):
    read(agent, "principles", proposing)
    [proposal] = principles_of(site)

    person.call(DELETE_CHOICE, id=proposal.evidence[0].choice_id)

    assert principles_of(site) == []
    assert RULE not in site.dump()
    assert proposal.evidence[0].quote not in site.dump()


def test_a_confirmed_principle_outlives_a_choice_that_it_was_read_from(site, person, held):
    person.call(DELETE_CHOICE, id=held.evidence[0].choice_id)

    [left] = site.profile("member").principles
    assert (left.text, left.evidence) == (RULE, held.evidence[1:])
