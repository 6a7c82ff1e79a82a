"""The reader is scripted in every test here, so none says how well a model labels."""

import json

import pytest

from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES
from sync_hermes.api.forecasts import GET_FORECAST
from sync_hermes.api.merging import MERGE_PEOPLE
from sync_hermes.api.personal_data import ERASE_PERSON, EXPORT_PERSON
from sync_hermes.api.profiles import UNDO_CORRECTION, WITHDRAW_QUOTE
from sync_hermes.api.readings import RESTART_READINGS, START_READING, SUBMIT_READING
from sync_hermes.api.signal_labels import LIST_LABELS, MOST_DIFFERENCES, REVIEW_LABELS, UNDO_LABELS
from sync_hermes.api.team_views import FIND_RELEVANT_VOICES
from sync_hermes.core.errors import Conflict, Forbidden, Invalid, NotFound
from tests.support.console import Visitor
from tests.support.labelled import confirm_labels, label, labelling
from tests.support.principled import lines_of, read
from tests.support.profiles import figures
from tests.support.samples import CAUTIOUS, THRIFTY, rows_of
from tests.support.scripted_model import scripted_model, text_of
from tests.support.site import call_tool, command, command_json

COSTLY, UNFAIR = "É caro demais para o nosso caixa", "Não é justo com os novatos"
HISTORY = rows_of("member", [f"{COSTLY}. Fica para depois.", UNFAIR, CAUTIOUS[1], THRIFTY[0]])
# The built-in model finds only the last two. The reader denies one, and agrees on the other.
FOUND = {COSTLY: "thrift", UNFAIR: "fairness", "far too expensive": "thrift"}
BUILT_IN = {("caution", "s2"), ("thrift", "s3")}
LABELLED = {("thrift", "s0"), ("fairness", "s1"), ("thrift", "s3")}

on_sqlite = pytest.mark.parametrize("any_settings", ["sqlite"], indirect=True)


@pytest.fixture
def agent(site):
    site.record(HISTORY)
    return site.as_holder_of(site.key("member"))


@pytest.fixture
def person(site, agent):
    return site.as_holder_of(site.key("member", human=True))


@pytest.fixture
def confirmed(agent, person):
    label(agent, FOUND)
    confirm_labels(person)


def counting(site, who="member"):
    signals = site.profile(who).signals
    return {(one.name, shown.scenario) for one in signals for shown in one.evidence}


def id_of(person, scenario):
    return next(one.id for one in person.call(LIST_CHOICES).choices if one.scenario == scenario)


def test_labels_count_once_the_person_confirms_them_and_until_that_is_undone(site, agent, person):
    before = figures(site.profile("member"))
    assert label(agent, FOUND).found == 3
    assert counting(site) == BUILT_IN

    batch = person.call(LIST_LABELS)
    assert [
        ([it.signal for it in one.added], [it.signal for it in one.removed])
        for one in batch.differences
    ] == [([], ["caution"]), (["fairness"], []), (["thrift"], [])]
    assert batch.agreeing == 1
    with pytest.raises(Forbidden):
        agent.call(REVIEW_LABELS, revision=batch.revision)

    assert person.call(REVIEW_LABELS, revision=batch.revision).confirmed == 4
    assert counting(site) == LABELLED
    # The reader's own quote for the signal that both found was never shown.
    assert THRIFTY[0][:-1] in site.profile("member").model_dump_json()

    assert person.call(UNDO_LABELS, choice_id=id_of(person, "s2")).undone == 1
    assert counting(site) == LABELLED | {("caution", "s2")}
    with pytest.raises(NotFound):
        person.call(UNDO_LABELS, choice_id=id_of(person, "s2"))
    assert person.call(UNDO_LABELS).undone == 3
    assert figures(site.profile("member")) == before


@on_sqlite
def test_signals_are_read_only_when_asked_for(site, agent, person):
    read(agent, "principles", lambda _: {"principles": []})
    assert agent.call(START_READING).task is None

    asked = call_tool(site.url, site.key("member"), "sync_start_reading", {"kind": "signals"})
    assert len(lines_of(asked.structured_content["task"]["text"])) == 4

    label(agent, FOUND)
    person.call(RESTART_READINGS)
    assert agent.call(START_READING, kind="signals").task is None


def test_a_rejected_choice_stays_as_it_was_also_after_a_late_answer(site, agent, person):
    late = agent.call(START_READING, kind="signals").task
    label(agent, FOUND)
    with pytest.raises(Invalid, match="not among the differences"):
        confirm_labels(person, [id_of(person, "s3")])

    confirm_labels(person, [id_of(person, "s2")])

    assert counting(site) == LABELLED | {("caution", "s2")}
    assert not agent.call(SUBMIT_READING, id=late.id, answer=labelling(late.text, FOUND)).done
    assert person.call(LIST_LABELS).differences == []


def test_a_reading_that_lands_during_a_review_is_not_confirmed_unseen(site, agent, person):
    label(agent, FOUND)
    seen = person.call(LIST_LABELS)
    site.record(rows_of("member", [CAUTIOUS[0]], "later"))
    label(agent, {})

    with pytest.raises(Conflict, match="Nothing was confirmed"):
        person.call(REVIEW_LABELS, revision=seen.revision)

    assert counting(site) == BUILT_IN | {("caution", "later0")}


def test_another_reading_replaces_confirmed_labels_only_once_confirmed(
    site, agent, person, confirmed
):
    person.call(RESTART_READINGS, kind="signals")
    label(agent, FOUND | {UNFAIR: "care"})

    assert counting(site) == LABELLED
    assert len(person.call(LIST_LABELS).differences) == 1
    confirm_labels(person)
    assert counting(site) - LABELLED == {("care", "s1")}


@on_sqlite
@pytest.mark.parametrize(
    ("signal", "quote", "said"),
    [
        ("thrift", "too expensive for us", "not two or more words in a row"),
        ("greed", "caro demais", "not in the list"),
        ("thrift", "caro demais " * 30, "over 300 characters"),
    ],
)
def test_an_unsound_label_leaves_its_choice_unread(site, agent, signal, quote, said):
    site.record(rows_of("member", ["caro demais " * 30], "long", decided_at="2025-09-01"))

    def answer(text):
        _, *sound = labelling(text, FOUND)["decisions"]
        unsound = {"decision": 1, "signals": [{"signal": signal, "quote": quote}]}
        return {"decisions": [unsound, *sound[:-1]]}

    outcome = read(agent, "signals", answer)

    assert said in outcome.problems[0]
    assert outcome.problems[1] == "The answer leaves out decisions 5."
    assert len(lines_of(agent.call(START_READING, kind="signals").task.text)) == 2


@on_sqlite
def test_a_batch_confirms_no_difference_beyond_those_shown(site, agent, person):
    site.record(rows_of("member", [UNFAIR] * MOST_DIFFERENCES, "many"))
    for _ in range(4):
        label(agent, FOUND)

    assert person.call(LIST_LABELS).more == 3
    assert confirm_labels(person).confirmed == MOST_DIFFERENCES + 1
    assert len(person.call(LIST_LABELS).differences) == 3


@on_sqlite
def test_teammates_views_forecasts_and_the_evaluation_follow(site):
    said = [
        *("É caro demais", "Falta dinheiro no caixa", "O orçamento já acabou"),
        *("Prefiro gastar pouco", "Não cabe nas contas", "Sai mais barato assim"),
    ]
    options = {"options": "Take the cheaper vendor|Take the safer vendor"}
    took = {"choice": "Take the cheaper vendor", **options}
    site.record(rows_of("member", said, **took))
    for other in ("ada", "bo", "cy"):
        site.record(rows_of(other, CAUTIOUS[:6], choice="Take the safer vendor", **options))
    call = site.operator.call

    def derived():
        site.service.jobs.run_due()
        voices = call(FIND_RELEVANT_VOICES, team="crew", question="Is it too expensive for us?")
        asked = {"question": "Which van?", "options": ["The cheapest one", "The safest one"]}
        return [
            figures(site.profile("ada")),
            voices.voices,
            call(GET_FORECAST, person="member", **asked).probabilities,
            site.sql(
                "SELECT clues FROM snapshots JOIN people ON people.id = person_id "
                "WHERE handle = 'member' ORDER BY decided_at"
            ),
        ]

    before = derived()
    label(site.agent("member"), dict.fromkeys(said, "thrift"))
    assert derived() == before

    confirm_labels(site.operator, person="member")
    assert [now == was for now, was in zip(derived(), before, strict=True)] == [False] * 4

    call(UNDO_LABELS, person="member")
    assert derived() == before


def test_labels_outlast_an_upgrade_and_a_new_date(site, confirmed):
    site.sql("UPDATE learned SET version = 'other weights'")
    upgraded = site.beside()
    assert upgraded.record([HISTORY[1] | {"decided_at": "2025-09-01"}]).updated == 1

    assert counting(upgraded) == LABELLED


@pytest.mark.parametrize("change", [{"choice": "Yes"}, {"rationale": f"{UNFAIR}, diz ele."}])
def test_a_changed_choice_or_rationale_loses_its_labels(site, agent, confirmed, change):
    site.record([HISTORY[1] | change | {"decided_at": "2025-09-01"}])

    assert counting(site) == LABELLED - {("fairness", "s1")}
    assert len(lines_of(agent.call(START_READING, kind="signals").task.text)) == 1


def test_a_withdrawn_quote_does_not_count_until_that_is_undone(site, person, confirmed):
    made = person.call(WITHDRAW_QUOTE, quote=COSTLY)
    assert counting(site) == LABELLED - {("thrift", "s0")}

    person.call(UNDO_CORRECTION, id=made.id)
    assert counting(site) == LABELLED


@on_sqlite
def test_a_quote_that_only_reaches_into_a_withdrawn_sentence_goes_too(site, agent, person):
    label(agent, {"nosso caixa. Fica para": "thrift"})
    confirm_labels(person)
    assert counting(site) == {("thrift", "s0")}

    person.call(WITHDRAW_QUOTE, quote=COSTLY)

    assert counting(site) == set()


def test_labels_are_exported_and_go_with_a_choice_or_the_person(site, person, confirmed):
    exported = person.call(EXPORT_PERSON).data["signal_labels"]
    assert {"fairness": UNFAIR} in [one["confirmed"] for one in exported]

    person.call(DELETE_CHOICE, id=id_of(person, "s1"))
    assert counting(site) == LABELLED - {("fairness", "s1")}

    erased = site.operator.call(ERASE_PERSON, person="member", confirm="member")
    assert erased.deleted["signal_labels"] == 3
    assert site.sql("SELECT * FROM signal_labels") == []


def test_a_merge_keeps_the_labels_of_the_choices_that_stand(site, confirmed):
    site.record([HISTORY[1] | {"person": "twin", "rationale": "gm", "decided_at": "2025-09-01"}])

    site.operator.call(MERGE_PEOPLE, old="member", into="twin")

    assert counting(site, "twin") == LABELLED - {("fairness", "s1")}


@on_sqlite
def test_in_the_terminal_a_batch_is_read_and_confirmed_with_an_exception(site, agent):
    with scripted_model() as model:
        model.script = [lambda request: json.dumps(labelling(text_of(request, "user"), FOUND))]
        llm = {"SYNC_LLM_URL": f"http://127.0.0.1:{model.port}/v1", "SYNC_LLM_MODEL": "any"}
        assert "3 new labels" in command("reflect", "member", "--signals", env=llm).stdout
    command("label", "review", "member", input="q\n")
    assert counting(site) == BUILT_IN

    shown = command("label", "review", "member", input="d9\nd1\n").stdout

    assert f'Add thrift (money and resources): "{COSTLY}"' in shown
    assert THRIFTY[0] not in shown
    assert counting(site) == LABELLED | {("caution", "s2")}
    assert command_json("label", "undo", "member") == {"undone": 3}


@on_sqlite
def test_in_the_console_a_batch_is_confirmed_with_an_exception(site, agent, person):
    visitor, path = Visitor.signed_in(site, "member"), "/profile/labels"
    stale = person.call(LIST_LABELS).revision
    label(agent, FOUND)
    visitor.send(path, "review", 409, revision=stale)
    page = visitor.open(path)
    assert (UNFAIR in page.text, THRIFTY[0] in page.text) == (True, False)
    first, *_ = (it["name"] for _, it in page.elements if it.get("type") == "checkbox")

    visitor.send(path, "review", revision=page.values("revision")[0], **{first: "true"})

    assert counting(site) == LABELLED | {("caution", "s2")}
    visitor.send(path, "undo")
    assert counting(site) == BUILT_IN
