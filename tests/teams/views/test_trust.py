import json

import pytest

from sync_hermes.api.access import REMOVE_MEMBER
from sync_hermes.api.trust import SET_PREFERENCE
from sync_hermes.api.visibility import SET_NAMING
from tests.support.site import command, command_json
from tests.support.voting import coin_flips, two_camps


def prefer(site, person, *delegates, category=None):
    site.operator.call(
        SET_PREFERENCE, team="crew", person=person, category=category, delegates=delegates
    )


def told(found):
    return [(one.person, one.basis) for one in found.recommendations]


def test_stated_preferences_come_first_then_chains_then_what_is_inferred(site, view):
    site.record(two_camps(6, 24))
    prefer(site, "p0", "p3", "p1", category="Budget")
    prefer(site, "p3", "p5")

    found = view(site, "trust", person="p0", category="budget")

    assert told(found)[:3] == [("p3", "stated"), ("p1", "stated"), ("p5", "chain")]
    assert sorted(told(found)[3:]) == [("p2", "inferred"), ("p4", "inferred")]
    assert found.recommendations[2].chain == ["p0", "p3", "p5"]
    assert "you would delegate to p3" in found.summary
    assert "only a suggestion" in view(site, "trust", person="p0", category="Hiring").summary


def test_a_cycle_is_named_and_a_chain_stops_at_one_who_keeps_the_decision(sqlite_site, view):
    sqlite_site.record(coin_flips(5, 1))
    for person, delegate in ("01", "12", "20"):
        prefer(sqlite_site, f"p{person}", f"p{delegate}")
    prefer(sqlite_site, "p1", "p1", "p4", category="Hiring")

    general = view(sqlite_site, "trust", person="p0")
    hiring = view(sqlite_site, "trust", person="p0", category="Hiring")

    assert told(general) == [("p1", "stated"), ("p2", "chain")]
    assert general.cycles == [["p0", "p1", "p2", "p0"]]
    assert "runs in a circle" in general.summary
    assert (told(hiring), hiring.cycles) == ([("p1", "stated")], [])
    assert view(sqlite_site, "trust", person="p1", category="Hiring").keeps


def test_a_cycle_off_the_shortest_chains_is_found_too(sqlite_site, view):
    sqlite_site.record(coin_flips(3, 1))
    prefer(sqlite_site, "p0", "p1", "p2")
    prefer(sqlite_site, "p1", "p2")
    prefer(sqlite_site, "p2", "p1")

    assert view(sqlite_site, "trust", person="p0").cycles == [["p0", "p1", "p2", "p1"]]


def test_a_question_finds_its_category(sqlite_site, view):
    sqlite_site.record(coin_flips(3, 1))
    prefer(sqlite_site, "p0", "p1", category="Budget")
    prefer(sqlite_site, "p0", "p2", category="Hiring")
    prefer(sqlite_site, "p0", "p2", category="IT")

    def delegates(question):
        return told(view(sqlite_site, "trust", person="p0", question=question))

    assert delegates("How much money should we spend next year?") == [("p1", "stated")]
    assert delegates("Should we recruit another engineer?") == [("p2", "stated")]
    assert delegates("Can we afford it on this budget?") == [("p1", "stated")]
    assert delegates("What colour is the sky?") == []


def test_whom_many_teammates_trust_is_inferred(sqlite_site, view):
    sqlite_site.record(coin_flips(6, 1))
    for person in ("p1", "p2"):
        prefer(sqlite_site, person, "p5")
    assert told(view(sqlite_site, "trust", person="p0")) == []

    prefer(sqlite_site, "p3", "p5")

    assert told(view(sqlite_site, "trust", person="p0")) == [("p5", "inferred")]


def test_one_who_left_or_opted_out_is_not_recommended(site, view):
    site.record(coin_flips(4, 1))
    prefer(site, "p0", "p1", "p2", "p3")
    site.operator.call(REMOVE_MEMBER, team="crew", person="p1")
    site.operator.call(SET_NAMING, person="p2", named=False)

    assert told(view(site, "trust", person="p0")) == [("p3", "stated")]
    prefer(site, "p0", "p2", "p0")
    assert "your delegate cannot be named" in view(site, "trust", person="p0").summary


ROWS = [
    {"person": "p0", "category": "Budget", "delegate": "p2|P1"},
    {"person": "p0", "category": "budget", "delegate": "p3"},
    {"person": "p0", "category": "", "delegate": "p3"},
]
FILES = {
    "plain.csv": "\n".join(",".join(row) for row in [ROWS[0], *map(dict.values, ROWS)]).encode(),
    "excel.csv": "\r\n".join(
        ";".join(row) for row in [map(str.title, ROWS[0]), *map(dict.values, ROWS)]
    ).encode("utf-16"),
    "rows.json": json.dumps(ROWS).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_imports_them(sqlite_site, tmp_path, name):
    sqlite_site.record(coin_flips(4, 1))
    (tmp_path / name).write_bytes(FILES[name])

    done = command_json("preference", "import", tmp_path / name, "--team", "crew")

    assert done == {"preferences": 2, "people": 1}
    assert command_json("preference", "list", "p0", "--team", "crew")["preferences"] == [
        {"category": None, "delegates": ["p3"]},
        {"category": "Budget", "delegates": ["p2", "p1", "p3"]},
    ]


def test_an_import_is_all_or_none_and_speaks_for_nobody_with_a_key(site):
    site.record(coin_flips(3, 1))
    admin = site.member("admin", "admin")
    site.key("p1")

    def imported(*pairs):
        rows = [{"person": person, "delegate": delegate} for person, delegate in pairs]
        return admin.post("/team/crew/preferences/import", json={"rows": rows})

    assert "line 2: 'ghost' is no member" in imported(("p0", "p2"), ("p0", "ghost")).text
    assert imported(("p0", "p2"), ("p1", "admin")).status_code == 403
    assert site.sql("SELECT * FROM delegation_preferences") == []
    assert imported(("p0", "p2")).status_code == 200


def test_a_person_sets_and_clears_their_own_from_the_command_line(sqlite_site):
    sqlite_site.record(coin_flips(3, 1))
    env = {"SYNC_URL": sqlite_site.url, "SYNC_API_KEY": sqlite_site.key("p0", human=True)}

    command("preference", "set", "--team", "crew", "--to", "p2", env=env)
    assert "you would delegate to p2" in command("team", "trust", "crew", env=env).stdout

    command("preference", "clear", "--team", "crew", env=env)
    assert command_json("team", "trust", "crew", env=env)["recommendations"] == []
