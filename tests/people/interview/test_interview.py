import itertools
import random
import re
from collections import Counter

import pytest

from sync_hermes.api import interview as api
from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.choices import GET_RECENT_DECISIONS
from sync_hermes.api.profiles import DISPUTE_SIGNAL, WITHDRAW_QUOTE
from sync_hermes.api.team_views import GET_FAULT_LINES
from sync_hermes.app import relearning
from sync_hermes.people.interview.dilemmas import dilemmas
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.hypotheticals import Hypothetical, leanings
from sync_hermes.standalone.shared.service import Service as PluginService
from tests.support.console import Visitor
from tests.support.interview import option_for, sit
from tests.support.samples import CAUTIOUS, THRIFTY, rows_of
from tests.support.site import command, command_json


@pytest.fixture
def newcomer(sqlite_site):
    sqlite_site.operator.call(ADD_MEMBER, team="crew", person="newcomer")
    return sqlite_site


def score_of(profile, name):
    return next(signal for signal in profile.signals if signal.name == name)


def test_the_dilemmas_favour_no_signal_and_no_pair():
    bank = list(dilemmas().values())
    pairs = Counter(pair for one in bank for pair in itertools.combinations(sorted(one.options), 2))

    assert len(bank) >= 60
    assert {len(set(one.options.values())) for one in bank} == {3}
    for area in ("work", "life"):
        offered = Counter(name for one in bank if one.area == area for name in one.options)
        assert offered == dict.fromkeys(NAMES, 9)
    assert (len(pairs), set(pairs.values())) == (66, {3, 4})


def test_a_sitting_finds_a_leaning_and_the_profile_calls_it_hypothetical(site):
    site.operator.call(ADD_MEMBER, team="crew", person="newcomer")

    state = sit(site, "newcomer", "caution", whys=CAUTIOUS)
    profile = site.profile("newcomer")

    assert (state.answered, state.left, state.leanings[0]) == (15, 57, "caution")
    assert (profile.choices_count, profile.model_confidence) == (0, 0)
    assert profile.signals[0].name == "caution"
    assert not any(signal.established or signal.evidence for signal in profile.signals)
    [counted] = [signal for signal in profile.interview.signals if signal.name == "caution"]
    assert counted.taken == counted.offered >= 6
    assert all(any(one.quote in why for why in CAUTIOUS) for one in counted.evidence)
    assert f"in {counted.taken} of {counted.offered}" in profile.context_block
    assert "Those answers are hypothetical" in profile.context_block
    assert re.search(
        r'On caution, asked "[^"]+" and hypothetically choosing', profile.context_block
    )
    assert site.operator.call(GET_RECENT_DECISIONS, person="newcomer").decisions == []
    assert site.operator.call(GET_FAULT_LINES, team="crew").fault_lines == []
    told = PluginService(site.url, site.key("newcomer")).read_profile().block
    assert "where it was on offer, they took caution" in told


def test_the_next_dilemma_follows_from_the_answers(newcomer):
    def offers_after(signal):
        newcomer.operator.call(api.FORGET_INTERVIEW, person="newcomer")
        sit(newcomer, "newcomer", signal, 12)
        return {one.name: one.offered for one in newcomer.profile("newcomer").interview.signals}

    thrifty, fair = offers_after("thrift"), offers_after("fairness")

    assert thrifty["thrift"] > fair["thrift"]
    assert fair["fairness"] > thrifty["fairness"]


def test_options_come_in_another_order_for_another_person_but_stay_put_for_one(newcomer):
    one = next(iter(dilemmas().values()))

    assert len({tuple(one.options_for(person)) for person in range(60)}) == 6
    first, again = (newcomer.operator.call(api.GET_INTERVIEW, person="newcomer") for _ in "ab")
    assert first.next == again.next


def test_few_who_answer_at_random_are_given_a_leaning_wherever_they_stop():
    chance, bank = random.Random(10), list(dilemmas().values())

    def ever_leans():
        answers = [
            Hypothetical(one.id, "", "", list(one.options), chance.choice(list(one.options)), {})
            for one in chance.sample(bank, len(bank))
        ]
        return any(leanings(answers[:stop]) for stop in range(12, len(bank) + 1, 12))

    assert sum(ever_leans() for _ in range(200)) <= 20


def test_a_block_names_no_pick_that_chance_explains(newcomer):
    sit(newcomer, "newcomer", "caution", 3)

    block = newcomer.profile("newcomer").context_block

    assert "no leaning stood out from chance" in block
    assert not any(name.replace("_", " ") in block for name in NAMES if name != "evidence")


def test_real_decisions_come_to_weigh_more(newcomer):
    sit(newcomer, "newcomer", "caution", whys=CAUTIOUS)
    before = newcomer.profile("newcomer")

    newcomer.record(rows_of("newcomer", THRIFTY))
    after = newcomer.profile("newcomer")

    assert after.interview.weight < before.interview.weight / 2
    assert score_of(after, "caution").score < score_of(before, "caution").score
    assert (after.signals[0].name, after.signals[0].established) == ("thrift", True)
    assert "lead with thrift" in after.context_block
    assert "caution" not in after.context_block
    newcomer.operator.call(api.FORGET_INTERVIEW, person="newcomer")
    assert score_of(newcomer.profile("newcomer"), "thrift") == score_of(after, "thrift")


def test_a_why_counts_unless_it_only_repeats_the_option(newcomer):
    one = next(one for one in dilemmas().values() if "caution" in one.options)
    other = next(signal for signal in one.options if signal != "caution")

    def caution_after(signal, why):
        answer = {"dilemma": one.id, "choice": one.options[signal], "why": why}
        newcomer.operator.call(api.ANSWER_DILEMMA, person="newcomer", **answer)
        return score_of(newcomer.profile("newcomer"), "caution").score

    assert caution_after("caution", CAUTIOUS[5]) == caution_after("caution", "")
    assert caution_after(other, CAUTIOUS[5]) > caution_after(other, "")


def test_corrections_hold_for_the_interview_too(newcomer):
    sit(newcomer, "newcomer", "caution", whys=CAUTIOUS[5:6])
    newcomer.record(rows_of("newcomer", CAUTIOUS[5:6]))

    newcomer.operator.call(WITHDRAW_QUOTE, person="newcomer", quote="one outage")
    assert "outage" not in newcomer.profile("newcomer").model_dump_json()
    newcomer.operator.call(DISPUTE_SIGNAL, person="newcomer", signal="caution")

    profile = newcomer.profile("newcomer")
    assert "caution" not in profile.interview.leanings
    assert "they took caution" not in profile.context_block


def test_it_ends_after_the_last_dilemma_and_a_deleted_answer_is_put_again(newcomer):
    state = sit(newcomer, "newcomer", "care", len(dilemmas()))
    assert (state.left, state.next) == (0, None)
    assert len(newcomer.profile("newcomer").context_block.split()) <= 250

    gone = newcomer.operator.call(
        api.FORGET_INTERVIEW_ANSWER, person="newcomer", dilemma="tax-refund"
    )

    assert (gone.left, gone.next.id) == (1, "tax-refund")


@pytest.mark.parametrize(
    ("answer", "status", "cause"),
    [
        ({"dilemma": "none-such", "skip": True}, 404, "There is no dilemma"),
        ({"dilemma": "tax-refund", "choice": "Both"}, 422, "none of its options"),
        ({"dilemma": "tax-refund"}, 422, "either choose"),
        ({"dilemma": "tax-refund", "skip": True, "why": "x" * 20_001}, 422, "why"),
    ],
)
def test_a_bad_answer_is_refused_and_nothing_is_kept(sqlite_site, answer, status, cause):
    http = sqlite_site.member("newcomer")

    refused = http.post("/interview/answers", json=answer)

    assert (refused.status_code, cause in refused.json()["detail"]) == (status, True)
    assert http.get("/interview/answers").json()["total"] == 0


def test_whys_are_read_again_after_an_upgrade(newcomer, monkeypatch):
    sit(newcomer, "newcomer", "caution", 8, CAUTIOUS)
    before = newcomer.profile("newcomer").interview
    newcomer.sql("UPDATE interview_answers SET quotes = '{}'")
    newcomer.sql("DELETE FROM profiles")
    monkeypatch.setattr(relearning, "METHOD", relearning.METHOD + 1)

    assert any(signal.evidence for signal in before.signals)
    assert newcomer.beside().profile("newcomer").interview == before


def test_in_the_terminal_it_is_stopped_and_resumed(newcomer):
    first = command("interview", "newcomer", input=f"2\n{CAUTIOUS[5]}\nfour\ns\nq\n")
    resumed = command_json("interview", "newcomer", "--questions", 1, input="1.\n\n3\nunread\n")

    assert "made up" in first.stderr
    assert "1 dilemma answered, 70 left" in first.stderr
    assert "In an interview of 1 made-up dilemma" in " ".join(first.stdout.split())
    assert (resumed["answered"], resumed["skipped"]) == (2, 1)
    kept = newcomer.operator.call(api.LIST_INTERVIEW_ANSWERS, person="newcomer").answers
    assert [one.why for one in kept] == ["", "", CAUTIOUS[5]]
    assert f"2. {kept[-1].choice}" in first.stderr


def test_in_the_console_a_sitting_ends_with_what_was_found(newcomer):
    visitor, path = Visitor.signed_in(newcomer, "newcomer"), "/profile/interview"
    assert path in visitor.open("/").links()
    page = visitor.open(path)

    for number in range(1, api.DILEMMAS_PER_SITTING + 1):
        assert f"Dilemma {number} of 15" in page.text
        assert "You lean" not in page.text
        id_ = page.values("dilemma")[0]
        choice = option_for(id_, "thrift")
        assert choice in page.values("choice")
        page = visitor.send(path, "answer", dilemma=id_, choice=choice, rationale=THRIFTY[1])

    assert "You lean to thrift" in page.text
    assert "Dilemma 1 of 15" in visitor.open(f"{path}?after=15").text
    shown = visitor.open("/profile").text
    assert "From the interview hypothetical" in shown
    assert THRIFTY[1] in shown
    visitor.send(path, "start_over")
    assert newcomer.profile("newcomer").interview is None
    assert THRIFTY[1] not in newcomer.dump()
