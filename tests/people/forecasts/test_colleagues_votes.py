"""Which of colleagues' votes a forecast may use, for a caller with a key."""

import pytest

from sync_hermes.api.choices import RECORD_CHOICES
from tests.support.voting import habits, two_camps, vote

pytestmark = pytest.mark.slow

ASKED = [
    {"scenario": "secret", "options": ["Yes", "No"]},
    {"question": "Adopt motion secret?", "options": ["Yes", "No"]},
    {"scenario": "s1"},
]


def forecasts(client, team):
    replies = [client.post("/forecast", json={**one, "team": team}).json() for one in ASKED]
    # Precedents are the person's own decisions, from both teams.
    return [
        {name: reply[name] for name in reply.keys() - {"team", "precedents"}} for reply in replies
    ]


@pytest.mark.parametrize(
    ("history", "earlier"),
    [(habits(2, 12), 0), (habits(4, 12), 2), (two_camps(), 0), (two_camps(), 5), (two_camps(), 8)],
)
def test_one_colleagues_vote_moves_no_forecast(sqlite_site, history, earlier):
    others = [vote(f"p{2 + n}", "secret", "Yes" if n % 2 else "No", 900) for n in range(earlier)]
    sqlite_site.clock.stop()
    for team in ("Yes", "No"):
        sqlite_site.record([*history, *others], team=team)
        colleague = sqlite_site.as_holder_of(sqlite_site.key("p1", human=True))
        colleague.call(RECORD_CHOICES, team=team, choices=[vote("p1", "secret", team, 999)])
    agent = sqlite_site.http(sqlite_site.key("p0"))

    assert forecasts(agent, "Yes") == forecasts(agent, "No")


def test_an_imported_vote_among_fewer_than_five_moves_no_forecast(sqlite_site):
    others = [vote(f"p{n}", "secret", "Yes", 900) for n in (2, 3, 4)]
    sqlite_site.clock.stop()
    for team in ("Yes", "No"):
        sqlite_site.record([*habits(6, 8), *others, vote("p1", "secret", team, 999)], team=team)
    agent = sqlite_site.http(sqlite_site.key("p0"))

    assert forecasts(agent, "Yes") == forecasts(agent, "No")


def test_five_votes_or_more_all_count(sqlite_site):
    sqlite_site.record(two_camps() + [vote(f"p{p}", "secret", "No", 900) for p in range(1, 8)])

    [told, *_] = forecasts(sqlite_site.http(sqlite_site.key("p0")), "crew")

    assert told["other_votes"] == 7
    assert told["probabilities"]["No"] > 0.65
    assert f"edition of {told['as_of'][:10]}" in told["summary"]
    assert "p1" not in str(told)


def test_a_key_is_forecast_from_the_colleagues_who_choose_like_its_person(sqlite_site):
    secret = [vote(f"p{p}", "secret", "No" if p % 2 else "Yes", 900) for p in range(2, 20)]
    sqlite_site.record(two_camps() + secret)

    even, odd = (forecasts(sqlite_site.http(sqlite_site.key(p)), "crew")[0] for p in ("p0", "p1"))

    assert even["probabilities"]["Yes"] > 0.8 > 0.2 > odd["probabilities"]["Yes"]


def test_ones_own_vote_is_not_among_the_five(sqlite_site):
    others = [vote(f"p{p}", "secret", "Yes" if p < 4 else "No", 900) for p in range(1, 6)]
    own = vote("p0", "secret", "Yes", 0)
    sqlite_site.record([own, *others], team="five")
    sqlite_site.record([own, *others[:4]], team="four")
    agent = sqlite_site.http(sqlite_site.key("p0"))

    def other_votes(team):
        asked = {"team": team, "scenario": "secret", "options": ["Yes", "Maybe"]}
        return agent.post("/forecast", json=asked).json()["other_votes"]

    assert (other_votes("five"), other_votes("four")) == (5, 0)


def test_an_answer_that_a_colleague_wrote_in_is_not_offered(sqlite_site):
    written = [vote(f"p{n}", "secret", f"Zanzibar {n}", 9, options="") for n in range(1, 6)]
    sqlite_site.record(habits(2, 3) + written)

    reply = sqlite_site.http(sqlite_site.key("p0")).post("/forecast", json={"scenario": "secret"})

    assert reply.status_code == 422
    assert "Zanzibar" not in reply.text


def test_a_key_asks_about_its_own_person_only_and_within_a_limit(site):
    site.record(habits(3, 3))
    agent = site.http(site.key("p0"))

    def status(*people):
        rows = [{"person": person, "scenario": "s1"} for person in people]
        return agent.post("/team/crew/predictions", json={"rows": rows}).status_code

    assert [status("P0"), status("p0", "p1"), status(*["p0"] * 2_001)] == [200, 404, 413]
