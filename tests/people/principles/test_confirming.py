import pytest

from sync_hermes.api.ledger.waiting import GET_WAITING
from sync_hermes.api.principles import (
    ADD_PRINCIPLE,
    CONFIRM_PRINCIPLE,
    DROP_PRINCIPLE,
    LIST_PRINCIPLES,
    MOST_CONFIRMED,
    REVIEW_PRINCIPLES,
)
from sync_hermes.api.profiles import DISPUTE_SIGNAL, GET_PROFILE
from sync_hermes.api.readings import RESTART_READINGS, START_READING
from sync_hermes.core.errors import Conflict, Forbidden, Invalid, NotFound
from sync_hermes.people.profiles.block import MAX_WORDS
from tests.support.principled import (
    HISTORY,
    QUOTES,
    RULE,
    confirm_all,
    principles_of,
    proposing,
    read,
)
from tests.support.samples import CAUTIOUS, THRIFTY, rows_of
from tests.support.site import command

EVIDENCE = [
    {"scenario": one["scenario"], "quote": quote}
    for one, quote in zip(HISTORY, QUOTES, strict=False)
]
OTHERS = ["Pays every supplier within a week.", "Asks the night shift before changing a rota."]


def all_that_is_given_to(agent):
    asked = (GET_PROFILE, LIST_PRINCIPLES, GET_WAITING, START_READING)
    return "".join(agent.call(operation).model_dump_json() for operation in asked)


def propose_three(agent):
    for text in (RULE, *OTHERS):
        agent.call(ADD_PRINCIPLE, text=text, evidence=EVIDENCE)


def test_a_stated_principle_comes_before_anything_measured(site):
    site.record(rows_of("member", THRIFTY))

    site.operator.call(ADD_PRINCIPLE, person="member", text="Pays for the better tool.")

    block = site.profile("member").context_block
    assert block.index("Pays for the better tool.") < block.index("thrift")
    assert "outrank anything measured" in block


def test_an_agent_cannot_write_its_own_orders(site, agent):
    proposal = agent.call(ADD_PRINCIPLE, text=RULE, evidence=EVIDENCE)

    assert proposal.status == "proposed"
    assert RULE not in all_that_is_given_to(agent)
    for operation in (CONFIRM_PRINCIPLE, DROP_PRINCIPLE):
        with pytest.raises(Forbidden):
            agent.call(operation, id=proposal.id)
    with pytest.raises(Forbidden):
        agent.call(REVIEW_PRINCIPLES, confirm=[{"id": proposal.id}])

    confirm_all(site)

    profile = agent.call(GET_PROFILE)
    assert RULE in profile.context_block
    assert sorted(one.quote for one in profile.principles[0].evidence) == sorted(QUOTES)


@pytest.mark.parametrize(
    ("evidence", "said"),
    [
        ([], "needs quotes from 3 different choices"),
        ([EVIDENCE[0], EVIDENCE[0], EVIDENCE[1]], "this has 2"),
        ([*EVIDENCE[:2], {"scenario": "copier", "quote": "I never sign"}], "is not in"),
        ([*EVIDENCE[:2], {"scenario": "paint", "quote": QUOTES[2]}], "is not in"),
        ([*EVIDENCE[:2], {"scenario": "copier", "quote": "the"}], "two or more words"),
    ],
)
def test_a_proposal_needs_true_quotes_from_three_choices(site, agent, evidence, said):
    with pytest.raises(Invalid, match=said):
        agent.call(ADD_PRINCIPLE, text=RULE, evidence=evidence)

    assert principles_of(site) == []


def test_a_batch_is_settled_in_one_step_or_not_at_all(site, agent, person):
    propose_three(agent)
    first, second, third = before = principles_of(site)
    confirm = [{"id": first.id}, {"id": second.id, "text": "Pays on the day."}]

    with pytest.raises(NotFound):
        person.call(REVIEW_PRINCIPLES, confirm=[*confirm, {"id": "gone"}], drop=[third.id])
    assert principles_of(site) == before

    left = person.call(REVIEW_PRINCIPLES, confirm=confirm, drop=[third.id]).principles

    assert [(one.text, one.status, one.stated) for one in left] == [
        ("Pays on the day.", "confirmed", True),
        (first.text, "confirmed", False),
    ]


def test_a_batch_is_settled_in_the_terminal_and_a_slip_loses_nothing(sqlite_site):
    sqlite_site.record(HISTORY)
    propose_three(sqlite_site.as_holder_of(sqlite_site.key("member")))
    first, _, _ = principles_of(sqlite_site)

    typed = f"d9\ne2 d3\n{'long ' * 100}\nPays on the day.\n"
    done = command("principle", "review", "member", input=typed)

    assert QUOTES[0] in done.stdout
    assert "Confirmed 2, and dropped 1." in done.stdout
    assert [one.text for one in principles_of(sqlite_site)] == ["Pays on the day.", first.text]


@pytest.mark.parametrize("again", [RULE, "Refuses long contracts.", "Stays free to leave."])
def test_what_was_dropped_does_not_come_back(site, agent, person, again):
    read(agent, "principles", proposing)
    person.call(DROP_PRINCIPLE, id=principles_of(site)[0].id)
    person.call(RESTART_READINGS)

    outcome = read(agent, "principles", lambda text: proposing(text, again))

    assert (outcome.done, outcome.found) == (True, 0)
    assert agent.call(ADD_PRINCIPLE, text=again, evidence=EVIDENCE).status == "dropped"
    assert principles_of(site) == []
    assert person.call(ADD_PRINCIPLE, text=again).status == "confirmed"


def test_the_opposite_of_a_held_rule_can_be_proposed(agent, person):
    person.call(ADD_PRINCIPLE, text="Prefers annual plans to monthly plans.")

    text = "Prefers monthly plans to annual plans."
    assert agent.call(ADD_PRINCIPLE, text=text, evidence=EVIDENCE).status == "proposed"


def test_a_handle_given_without_a_rule_is_refused(person):
    with pytest.raises(Invalid, match="your handle"):
        person.call(ADD_PRINCIPLE, text="member")


def test_a_colleague_can_neither_see_nor_drop_a_principle(site, held):
    site.agent("colleague", role="admin")
    colleague = site.as_holder_of(site.key("colleague", human=True))

    with pytest.raises((Forbidden, NotFound)):
        colleague.call(LIST_PRINCIPLES, person="member")
    with pytest.raises(NotFound):
        colleague.call(DROP_PRINCIPLE, id=held.id)


def test_a_signal_is_detailed_only_where_the_block_has_room_to_say_that_it_leads(sqlite_site):
    sqlite_site.record(rows_of("member", CAUTIOUS, category="Plans"))
    sqlite_site.operator.call(DISPUTE_SIGNAL, person="member", signal="care")

    for number in range(30):
        sqlite_site.operator.call(ADD_PRINCIPLE, person="member", text=f"Keeps rule {number}.")
        block = sqlite_site.profile("member").context_block
        assert ("tends to lead with" in block) == ("caution" in block)

    assert "caution" not in block


def test_the_block_keeps_its_length_with_as_many_principles_as_one_may_hold(site, person):
    for number in range(MOST_CONFIRMED):
        person.call(ADD_PRINCIPLE, text=f"Rule {number} is one that takes ten words to say.")

    block = site.profile("member").context_block

    assert len(block.split()) <= MAX_WORDS
    assert f"Rule {MOST_CONFIRMED - 1} is" in block
    assert f"has {MOST_CONFIRMED - block.count('ten words')} more" in block
    with pytest.raises(Conflict, match="Drop one first"):
        person.call(ADD_PRINCIPLE, text="One too many.")
