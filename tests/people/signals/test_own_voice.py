"""A reason counts for a signal only when the person gives it weight in their own voice."""

import json

import pytest

from tests.needs import shared_case, shared_data
from tests.support.profiles import signal
from tests.support.samples import THRIFTY, rows_of
from tests.support.site import command, command_json

DEARER = "It costs a lot more money."


def imported(path, person):
    """The signals of the profile, by name."""
    command("import", path, "--team", "crew")
    profile = command_json("profile", person)
    return {one["name"]: one for one in profile["signals"]}


def laptop(choice, options, person="sam"):
    return {
        "person": person,
        "scenario": "laptop",
        "question": "Which laptop?",
        "options": options,
        "choice": choice,
        "rationale": DEARER,
    }


@pytest.mark.parametrize(
    ("case", "person", "rejected"),
    [
        ("spender", "sam", "thrift"),
        ("rejected-signal", "me", "thrift"),
        ("reported-view", "me", "thrift"),
        ("sarcasm", "me", "caution"),
        ("foreign-negation", "me", "caution"),
    ],
)
def test_no_reason_counts_for_what_it_rejects(case, person, rejected):
    assert imported(shared_case(f"{case}.csv"), person)[rejected]["reasons"] == 0


def test_a_view_that_is_taken_back_again_and_again_counts_no_more():
    assert imported(shared_case("recanted.csv"), "me")["thrift"]["reasons"] == 0


def test_one_exception_takes_nothing_back_and_a_view_can_be_taken_up_again(sqlite_site):
    def thrift_after(rationales):
        sqlite_site.record(rows_of("member", rationales))
        return signal(sqlite_site.profile("member"), "thrift").reasons

    said = [*THRIFTY[:4], "I was wrong to focus on cost."]
    assert thrift_after(said) == 4
    said += ["I don't care what it costs.", "The price does not matter to me."]
    assert thrift_after(said) == 0
    assert thrift_after([*said, THRIFTY[5]]) == 1


def test_quotes_hold_no_markup_and_no_blockquote():
    signals = imported(shared_case("html-reason.csv"), "me")

    quotes = {one["quote"] for one in signals["thrift"]["evidence"]}
    assert quotes == {"It is far too expensive.", "We can't afford it."}
    assert signals["caution"]["reasons"] == 0


@pytest.mark.parametrize("person", ["p1", "p2"])
def test_a_messy_history_gives_no_signal_that_its_person_rejects(person):
    truth = json.loads(shared_data(f"people/{person}-truth.json").read_text(encoding="utf-8"))

    signals = imported(shared_data(f"people/{person}-history.csv"), person)

    assert [signals[name]["reasons"] for name in truth["rejects"]] == [0, 0]
    assert not any(signals[name]["established"] for name in truth["rejects"])


@pytest.mark.parametrize(("choice", "counted"), [("The luxury model", 0), ("The cheap model", 1)])
def test_the_option_chosen_can_overrule_a_reason(sqlite_site, choice, counted):
    sqlite_site.record([laptop(choice, ["The luxury model", "The cheap model"])])

    assert signal(sqlite_site.profile("sam"), "thrift").reasons == counted


def test_options_that_are_stated_later_overrule_it_too(site):
    site.record([laptop("Enterprise", [])])
    assert signal(site.profile("sam"), "thrift").reasons == 1

    site.record([laptop("Cheapest", ["Enterprise", "Cheapest"], person="kim")])

    assert signal(site.profile("sam"), "thrift").reasons == 0
    assert signal(site.profile("kim"), "thrift").reasons == 1
