import pytest

from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES
from sync_hermes.api.profiles import LOW_CONFIDENCE
from sync_hermes.core.errors import Unavailable
from sync_hermes.people.signals.catalog import NAMES
from tests.support.profiles import established, figures, signal
from tests.support.samples import CAUTIOUS, CHATTER, THRIFTY, row, rows_of


def test_people_who_reason_differently_get_different_profiles_with_their_own_quotes(site):
    site.record(rows_of("careful", CAUTIOUS) + rows_of("frugal", THRIFTY))

    for person, name, said in (("careful", "caution", CAUTIOUS), ("frugal", "thrift", THRIFTY)):
        profile = site.profile(person)
        scores = [one.score for one in profile.signals]
        assert sorted(one.name for one in profile.signals) == sorted(NAMES)
        assert scores == sorted(scores, reverse=True)
        assert established(profile) == [profile.signals[0].name] == [name]
        assert all(-1 < one.low <= one.score <= one.high < 1 for one in profile.signals)
        quotes = [quote for one in profile.signals for quote in one.evidence]
        assert quotes
        assert all(quote.quote in said[int(quote.scenario[1:])] for quote in quotes)
        assert profile.context_block.startswith(
            f"Over the last 12 choices, this person tends to lead with {name}"
        )


def test_only_a_reason_counts(sqlite_site):
    sqlite_site.record(rows_of("cheerful", CHATTER * 5))

    profile = sqlite_site.profile("cheerful")

    assert (profile.choices_count, profile.reasons_count, profile.model_confidence) == (30, 0, 0)
    assert {(one.score, len(one.evidence)) for one in profile.signals} == {(0, 0)}
    assert profile.context_block.startswith("Little is known")


@pytest.mark.parametrize(
    "said",
    [
        [f"At {n}00 euros it is far too expensive." for n in range(20)],
        [f"The {x} is too expensive." for x in ("van", "hall", "logo", "trip", "desk", "sign")],
    ],
    ids=["other figures", "another word"],
)
def test_one_sentence_repeated_is_one_reason(sqlite_site, said):
    sqlite_site.record(rows_of("parrot", said))

    profile = sqlite_site.profile("parrot")

    assert (signal(profile, "thrift").reasons, established(profile)) == (1, [])
    assert profile.context_block.startswith("Little is known")
    assert f"in {len(said)} choices, they gave 1 reason" in profile.context_block
    assert "thrift" not in profile.context_block
    assert "Confidence is low" in profile.context_block


def test_a_topic_that_makes_everyone_cautious_is_nobodys_trait(sqlite_site):
    sqlite_site.record(rows_of("first", CAUTIOUS))
    alone = sqlite_site.profile("first")

    sqlite_site.record(
        rows_of("second", CAUTIOUS[::-1]) + rows_of("third", CAUTIOUS[5:] + CAUTIOUS[:5])
    )

    among = sqlite_site.profile("first")
    assert (established(alone), alone.compared_with_teammates) == (["caution"], False)
    assert (established(among), among.compared_with_teammates) == ([], True)
    assert "does not set them apart from their teammates" in among.context_block


def test_more_evidence_narrows_the_interval_and_raises_the_confidence(sqlite_site):
    sqlite_site.record(rows_of("few", CAUTIOUS[:2]), team="one")
    sqlite_site.record(rows_of("many", CAUTIOUS), team="another")

    few, many = sqlite_site.profile("few"), sqlite_site.profile("many")

    widths = [signal(p, "caution").high - signal(p, "caution").low for p in (few, many)]
    assert widths[1] < widths[0]
    assert few.model_confidence < LOW_CONFIDENCE <= many.model_confidence
    assert established(few) == []


def test_what_was_chosen_moves_a_score_but_establishes_nothing(sqlite_site):
    safe, cheap = "Take the safer route with less risk", "Take the cheaper route and save money"
    sqlite_site.record(
        [
            row(person, f"s{number}", choice, options=[safe, cheap])
            for number in range(12)
            for person, choice in (("careful", safe), ("frugal", cheap))
        ]
    )

    careful, frugal = sqlite_site.profile("careful"), sqlite_site.profile("frugal")

    assert (careful.signals[0].name, frugal.signals[0].name) == ("caution", "thrift")
    assert (careful.signals[0].taken, careful.signals[0].offered) == (12, 12)
    assert (established(careful), careful.signals[0].evidence) == ([], [])
    assert careful.model_confidence == 0
    assert "took the side of caution 12 times in 12" in careful.context_block


def test_agreeing_with_a_statement_counts_and_voting_for_a_proposal_does_not(sqlite_site):
    text = "Everyone should be treated equally, whatever their income."
    sqlite_site.record(
        [
            row("agrees", "a", "Agree", question=text, options="Agree|Disagree|Pass"),
            row("votes", "b", "For", question=text, options="For|Against"),
        ]
    )

    assert signal(sqlite_site.profile("agrees"), "fairness").score > 0
    assert signal(sqlite_site.profile("votes"), "fairness").score == 0


def test_profiles_do_not_depend_on_the_way_the_choices_came(site):
    rows = rows_of("careful", CAUTIOUS[:6]) + rows_of("frugal", THRIFTY[:6])
    other = site.beside(tenant="other")
    other.record(rows)

    site.record(rows_of("careful", THRIFTY[:6]) + rows_of("passing", CAUTIOUS[:8]))
    for one in rows:
        site.record([one])
    for choice in site.operator.call(LIST_CHOICES, person="passing").choices:
        site.operator.call(DELETE_CHOICE, id=choice.id)

    for person in ("careful", "frugal"):
        assert figures(site.profile(person)) == figures(other.profile(person))
    assert site.profile("passing").context_block.startswith("Nothing is known yet")


def test_a_plain_read_needs_no_model_and_without_one_the_error_says_how_to_supply_it(
    sqlite_site, tmp_path
):
    sqlite_site.record(rows_of("careful", CAUTIOUS))
    modelless = sqlite_site.beside(model_dir=tmp_path)

    assert modelless.profile("careful").signals[0].name == "caution"
    with pytest.raises(Unavailable, match=r"tokenizer\.json .* SYNC_MODEL_DIR"):
        modelless.record(rows_of("frugal", THRIFTY))
