import json

from tests.needs import shared_data
from tests.support.site import command, command_json
from tests.support.voting import habits

ASKED = """person,scenario,question,options,choice
p1,fresh,,,
p0,fresh,Adopt a fresh motion?,Yes|No|Later,
p0,s1,,,
"""


def test_predict_answers_each_row_in_order(sqlite_site, tmp_path):
    sqlite_site.record(habits())
    table = tmp_path / "asked.csv"
    table.write_text(ASKED, encoding="utf-16")

    told = command_json("predict", table, "--team", "crew")["predictions"]

    assert [(one["person"], one["scenario"], [*one["probabilities"]]) for one in told] == [
        ("p1", "fresh", ["Yes", "No", "Later"]),
        ("p0", "fresh", ["Yes", "No", "Later"]),
        ("p0", "s1", ["Yes", "No"]),
    ]
    assert told[0]["probabilities"]["No"] > told[1]["probabilities"]["No"]
    assert "On a new question" in command("predict", table, "--team", "crew").stdout


def test_predict_works_over_http_on_rows_with_no_choice_column(sqlite_site):
    sqlite_site.record(habits())
    env = {"SYNC_URL": sqlite_site.url, "SYNC_API_KEY": sqlite_site.key("p0")}
    rows = json.dumps([{"person": "p0", "scenario": "s1"}])

    [told] = command_json("predict", "-", "--team", "crew", input=rows, env=env)["predictions"]
    shown = command("forecast", "--question", "Go?", "--option", "Yes", "--option", "No", env=env)

    assert told["own_choices"] == 29
    assert 'The likeliest pick is "Yes"' in shown.stdout


def test_a_bad_row_is_named(sqlite_site):
    sqlite_site.record(habits(2, 2))

    done = command("predict", "-", "--team", "crew", input=ASKED + ",s1,,,\n", check=False)

    assert done.returncode == 1
    assert "line 5: person is empty" in done.stderr


def test_on_real_votes_each_condition_knows_more_than_the_last():
    command("import", shared_data("choices/brexit.csv"), "--team", "brexit")

    found = command_json("eval", "--team", "brexit")["conditions"]

    assert found["base"]["n"] == found["B"]["n"] == found["D"]["n"] == 5_253
    assert found["base"]["log_loss"] > found["B"]["log_loss"] > found["D"]["log_loss"]
    assert (found["A"]["n"], found["C"]["accuracy"], found["C"]["log_loss"]) == (0, None, None)
