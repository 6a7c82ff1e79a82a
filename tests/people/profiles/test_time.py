from datetime import UTC, date, datetime, timedelta

import pytest

from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.core.named import Named
from sync_hermes.people.profiles.past import profile_before
from tests.support.profiles import established, figures, signal
from tests.support.samples import CAUTIOUS, THRIFTY, row

START = datetime(2020, 1, 1, tzinfo=UTC)
TURNING = THRIFTY + CAUTIOUS
# Six sentences on thrift repeat throughout, so their last uses all fall at the end.
STOCK_PHRASES = [text for n in range(12) for text in (CAUTIOUS[n], *THRIFTY[n % 2 : 6 : 2])]


def history(person, rationales, days_apart=7):
    return [
        row(person, f"s{n}", rationale=text, decided_at=START + timedelta(n * days_apart))
        for n, text in enumerate(rationales)
    ]


def test_a_turn_is_shown_and_what_was_dropped_is_no_longer_established(site):
    site.record(history("member", TURNING))

    profile = site.profile("member")

    changes = {one.signal: one for one in profile.changes}
    assert (changes["thrift"].direction, changes["caution"].direction) == ("less", "more")
    assert abs(changes["thrift"].since - date(2020, 3, 25)) <= timedelta(7)
    assert changes["thrift"].earlier.reasons >= 10 > 1 >= changes["thrift"].later.reasons
    assert established(profile) == ["caution"]
    assert "lead with caution" in profile.context_block
    assert "They have changed, beyond chance: since 2020-0" in profile.context_block


@pytest.mark.parametrize(
    "rows",
    [
        history("member", TURNING) + history("other", THRIFTY[::-1] + CAUTIOUS[::-1]),
        history("member", THRIFTY) + history("other", THRIFTY[:6] + CAUTIOUS[:6]),
        [{**one, "decided_at": None} for one in history("member", TURNING)],
        history("member", THRIFTY) + [row(scenario=one, rationale=one) for one in CAUTIOUS],
        history("member", TURNING, days_apart=0.01),
        history("member", STOCK_PHRASES),
    ],
    ids=["the topics", "a teammate", "undated", "then undated", "one sitting", "stock phrases"],
)
def test_what_only_looks_like_a_turn_is_none(sqlite_site, rows):
    sqlite_site.record(rows)

    assert sqlite_site.profile("member").changes == []


def test_age_is_counted_from_the_persons_own_latest_dated_choice(sqlite_site):
    def thrift_after(*later):
        sqlite_site.record([*history("member", THRIFTY[:4]), *later])
        return signal(sqlite_site.profile("member"), "thrift")

    fresh = thrift_after()
    sqlite_site.clock.advance(3 * 365 * 86_400)
    unaged = thrift_after(row(scenario="undated"), row("other", decided_at="2026-01-01"))
    aged = thrift_after(row(scenario="dated", decided_at="2023-01-01"))

    assert fresh == unaged
    assert aged.score < fresh.score
    assert aged.high - aged.low > fresh.high - fresh.low


def test_the_profile_before_a_choice_is_that_of_a_store_which_ends_there(site):
    safe, cheap = "Take the safer route with less risk", "Take the cheaper route and save money"
    day = START + timedelta(35)
    earlier = [
        *history("member", CAUTIOUS[:5]),
        *history("other", THRIFTY[:3]),
        row("member", "unlisted", safe, decided_at=START),
        row("member", "listed", safe, options=[safe, cheap], decided_at=START),
        row("other", "s4", rationale=THRIFTY[4], decided_at=day),
    ]
    later = [
        row("member", "asked", rationale=THRIFTY[5], decided_at=day),
        row("other", "s3", rationale=CAUTIOUS[6], decided_at=day),
        row("other", "unlisted", cheap, decided_at=day),
        row("other", "listed", safe, decided_at=day),
        row("member", "last", rationale=CAUTIOUS[0], decided_at="2025-01-01"),
    ]
    site.record(earlier + later)
    elsewhere = [{**one, "decided_at": "2025-02-01"} for one in history("member", THRIFTY)]
    site.record(elsewhere, team="elsewhere")
    ended = site.beside(tenant="ended")
    ended.record(earlier)
    listed = site.operator.call(LIST_CHOICES, person="member").choices
    asked = next(one for one in listed if one.scenario == "asked")
    [(person_id,)] = site.sql(f"SELECT person_id FROM choices WHERE id = {asked.id}")

    with site.service.database.connect() as db:
        then = profile_before(db, Named(person_id, "member"), asked.id)

    assert figures(then) == figures(ended.profile("member"))
    assert (then.choices_count, signal(then, "caution").offered) == (7, 1)
