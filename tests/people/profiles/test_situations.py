import pytest

from tests.support.samples import CAUTIOUS, THRIFTY, row

SPENDING = ["a new printer", "office chairs", "a bigger travel budget", "a coffee machine", "ads"]
HIRING = ["a designer", "a second recruiter", "an intern", "a sales manager", "two engineers"]


@pytest.fixture
def two_minds(site):
    """Thrifty about purchases, cautious about hiring. No category is given."""
    site.record(
        [
            row(scenario=f"Spend 5,000 of the budget on {x}?", rationale=r)
            for x, r in zip(SPENDING, THRIFTY, strict=False)
        ]
        + [
            row(scenario=f"Should we hire {x}?", rationale=r)
            for x, r in zip(HIRING, CAUTIOUS, strict=False)
        ]
    )
    return site


def test_patterns_are_found_in_inferred_categories(two_minds):
    patterns = {pattern.label: pattern for pattern in two_minds.profile("member").patterns}

    assert {"thrift in resource allocation", "caution in people and hiring"} <= patterns.keys()
    thrift = patterns["thrift in resource allocation"]
    assert thrift.low < thrift.reasons / thrift.out_of <= thrift.high
    assert any(thrift.evidence[0].quote in rationale for rationale in THRIFTY)


@pytest.mark.parametrize(
    ("situation", "signal"),
    [("Do we pay 900 for a standing desk?", "thrift"), ("Do we offer her the job?", "caution")],
)
def test_a_situation_puts_first_what_bears_on_it(two_minds, situation, signal):
    plain = two_minds.profile("member")

    focused = two_minds.profile("member", situation=situation)

    assert next(iter(focused.situation.signals)) == signal
    assert focused.patterns[0].signal == focused.situation.precedents[0].signal == signal
    assert focused.precedents[0].rationale in {"thrift": THRIFTY, "caution": CAUTIOUS}[signal]
    assert focused.context_block == plain.context_block
    assert [one.score for one in focused.signals] == [one.score for one in plain.signals]


def test_a_situation_unlike_any_before_brings_no_signal_forward(two_minds):
    focused = two_minds.profile("member", situation="Should I adopt a cat?")

    assert (focused.situation.reasons, focused.situation.precedents) == (0, [])
    assert focused.context_block == two_minds.profile("member").context_block


def test_a_situation_unlike_any_before_has_no_precedent(two_minds):
    assert two_minds.profile("member", situation="Should I adopt a cat?").precedents == []


def test_a_stated_category_is_kept_and_can_be_named_as_the_situation(sqlite_site):
    sqlite_site.record(
        [row(scenario=f"a{n}", category="Rigging", rationale=CAUTIOUS[n]) for n in range(4)]
        + [row(scenario=f"b{n}", category="Galley", rationale=THRIFTY[n]) for n in range(6)]
    )

    assert sqlite_site.profile("member").patterns[0].label == "thrift in Galley"
    assert (
        sqlite_site.profile("member", situation="rigging").patterns[0].label == "caution in Rigging"
    )
