import pytest

from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES
from sync_hermes.api.forecasts import GET_FORECAST, PREDICT_CHOICES
from sync_hermes.api.profiles import DISPUTE_SIGNAL
from sync_hermes.core.errors import Invalid, NotFound
from tests.support.samples import CAUTIOUS, THRIFTY, row, rows_of
from tests.support.site import call_tool
from tests.support.voting import coin_flips, habits, predicted, two_camps, vote

NEW = {"question": "Adopt the next motion?", "options": ["Yes", "No"]}


def forecast(site, person, **question):
    return site.operator.call(GET_FORECAST, person=person, **(question or NEW))


def test_an_open_scenario_is_forecast_from_how_similar_people_chose(site):
    early = [vote(f"p{p}", "open", "No" if p % 2 else "Yes", 999) for p in range(2, 12)]
    site.record(two_camps() + early)

    even, odd = predicted(site, [{"person": p, "scenario": "open"} for p in ("p0", "p1")])

    assert even["Yes"] > 0.8
    assert odd["No"] > 0.8
    assert sum(even.values()) == pytest.approx(1)
    assert forecast(site, "p0", scenario="open").check.verdict == "better"


def test_a_new_scenario_is_forecast_from_the_persons_habits(sqlite_site):
    sqlite_site.record(habits())

    even, odd = forecast(sqlite_site, "p0"), forecast(sqlite_site, "p1")

    assert even.probabilities["Yes"] > 0.75 > even.base_rates["Yes"]
    assert odd.probabilities["No"] > 0.75
    assert 'The likeliest pick is "Yes"' in even.summary
    assert "history forecasts better than the base rate" in even.summary


def test_it_says_so_where_history_adds_nothing(sqlite_site):
    sqlite_site.record(coin_flips())

    told = forecast(sqlite_site, "p0")

    assert told.check.verdict == "no_better"
    assert "history adds nothing to the base rate" in told.summary
    assert forecast(sqlite_site, "p0", scenario="s3").check.verdict == "no_better"


def test_the_text_of_a_scenario_counts(sqlite_site):
    cars = ["Widen the motorway", "Build more car parks", "Cut the tax on petrol", "Add car lanes"]
    trees = ["Plant more trees", "Protect the old forest", "Restore the woodland", "Add new parks"]
    sqlite_site.record(
        [
            vote(f"p{p}", f"s{n}", "Yes" if question in trees else "No", n, question=question)
            for n, question in enumerate(q for pair in zip(cars, trees, strict=True) for q in pair)
            for p in range(10)
        ]
    )

    def chance(question):
        return forecast(sqlite_site, "p0", **NEW | {"question": question}).probabilities["Yes"]

    assert chance("Plant a forest by the river") > 0.55 > 0.45 > chance("Build a motorway for cars")


def test_signals_choose_among_options_never_seen_unless_they_are_disputed(sqlite_site):
    sqlite_site.record(rows_of("wary", CAUTIOUS) + rows_of("frugal", THRIFTY))
    safe, cheap = "Take the safer route with less risk", "Take the cheaper route and save money"
    question = {"question": "Which route?", "options": [safe, cheap, "Ask again on Monday"]}

    wary, frugal = (forecast(sqlite_site, p, **question).probabilities for p in ("wary", "frugal"))
    sqlite_site.operator.call(DISPUTE_SIGNAL, person="wary", signal="caution")

    assert (max(wary, key=wary.get), max(frugal, key=frugal.get)) == (safe, cheap)
    assert wary[safe] > 0.5 > forecast(sqlite_site, "wary", **question).probabilities[safe]


def test_a_taste_carries_over_to_options_in_other_words(sqlite_site):
    outdoors = ["Hike in the hills", "Camp by a lake", "Walk in the forest", "Climb a mountain"]
    indoors = ["Watch a film", "Play video games", "Visit the cinema", "Stream a TV series"]
    pairs = enumerate(zip(outdoors, indoors, strict=True))
    sqlite_site.record([vote("walker", f"s{n}", pair[0], n, options=pair) for n, pair in pairs])

    options = ["Rent a movie", "Trek along a mountain trail"]
    told = forecast(sqlite_site, "walker", question="What now?", options=options)

    assert told.probabilities[options[1]] > 0.6


def test_the_order_of_options_changes_nothing(sqlite_site):
    sqlite_site.record(two_camps(10, 8))

    one, other = (
        forecast(sqlite_site, "p0", scenario="s1", options=options).probabilities
        for options in (["Yes", "No"], ["no", "YES"])
    )

    assert one["Yes"] == pytest.approx(other["YES"], abs=1e-5)


def test_a_recorded_choice_does_not_forecast_itself(sqlite_site):
    sqlite_site.record(two_camps())
    asked = [{"person": "p0", "scenario": "s23"}]
    told = []
    for choice in ("Yes", "No"):
        sqlite_site.record([vote("p0", "s23", choice, 5_000)])
        told += predicted(sqlite_site, asked)

    assert told[0] == pytest.approx(told[1], abs=1e-5)


def test_without_stated_options_those_taken_are_the_options(sqlite_site):
    sqlite_site.record([one | {"options": ""} for one in habits()])

    [recorded, new] = predicted(sqlite_site, [row("p0", s, "") for s in ("s1", "never seen")])

    assert recorded.keys() == new.keys() == {"Yes", "No"}
    assert new["Yes"] > 0.7


def test_a_forecast_stores_nothing_but_its_audit_row(site):
    site.record(habits(3, 4))
    site.service.jobs.run_due()
    key = site.key("p0")

    def kept():
        tables = ("choices", "scenarios", "people", "profiles", "option_readings", "tasks")
        return [site.sql(f"SELECT count(*) FROM {table}") for table in tables]

    before = kept()
    told = call_tool(site.url, key, "sync_get_forecast", NEW | {"question": "Zanzibar?"})
    notes = site.operator.call(PREDICT_CHOICES, team="crew", rows=[row("stranger", "s1")]).notes

    assert told.structured_content["own_choices"] == 4
    assert kept() == before
    assert "Zanzibar" not in site.dump()
    assert "stranger" in notes[0]
    assert "neither used nor recorded" in notes[1]


def test_after_a_deletion_it_is_as_if_the_choice_had_never_been(site):
    rows = [*two_camps(), vote("p0", "extra", "Zanzibar", 100.5, options="")]
    site.record(rows)
    site.record(rows[:-1], team="clean")
    theirs = site.operator.call(LIST_CHOICES, person="p0", team="crew").choices
    site.operator.call(DELETE_CHOICE, id=next(c.id for c in theirs if c.scenario == "extra"))

    site.service.jobs.run_due()
    asked = [{"person": "p0", "scenario": "s3"}, {"person": "p0", **NEW}]

    assert predicted(site, asked) == predicted(site, asked, team="clean")
    assert "Zanzibar" not in site.dump()


def test_single_choices_count_at_once_and_a_job_fits_the_weights_again(site):
    rows = two_camps(20, 18)
    site.record(rows[:320])
    for start in range(320, 360, 10):
        site.record(rows[start : start + 10])

    assert forecast(site, "p0").own_choices == 18
    assert site.sql("SELECT choices FROM forecast_fits") == [(320,)]
    assert [job.job for job in site.service.jobs.run_due()].count("fit_forecasts") == 1
    assert site.sql("SELECT choices FROM forecast_fits") == [(360,)]


def test_someone_without_choices_gets_even_odds_and_is_told_why(sqlite_site):
    told = sqlite_site.member("newcomer", human=False).post("/forecast", json=NEW).json()

    assert told["probabilities"] == {"Yes": 0.5, "No": 0.5}
    assert "Too close to call" in told["summary"]
    assert "a guess about anyone" in told["summary"]


@pytest.mark.parametrize(
    ("question", "error", "cause"),
    [
        ({"options": ["Yes", "No"]}, Invalid, "needs a question"),
        ({"question": "Go?"}, Invalid, "options of 'Go\\?' are not known"),
        ({"question": "Go?", "options": ["Yes", "YES"]}, Invalid, "two or more"),
        ({"scenario": "absent"}, NotFound, "no scenario 'absent'"),
        ({"scenario": "s1", "question": "Something else?"}, Invalid, "cannot also be"),
        ({**NEW, "team": "absent"}, NotFound, "No team"),
        ({"question": "Go?", "options": [*map(str, range(201))]}, Invalid, "at most 200"),
    ],
)
def test_a_question_that_cannot_be_forecast_says_why(sqlite_site, question, error, cause):
    sqlite_site.record(habits(2, 2))

    with pytest.raises(error, match=cause):
        forecast(sqlite_site, "p0", **question)
