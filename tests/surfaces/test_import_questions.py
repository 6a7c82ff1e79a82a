"""`import` says what it made of a file, and asks or stops where it is unsure."""

import shlex

from tests.support.exports import EXPORTS
from tests.support.site import command, command_json
from tests.support.terminal import at_a_terminal

JOURNAL, TEAM = EXPORTS / "journal-name.csv", ("--team", "crew")


def members():
    return [one["person"] for one in command_json("team", "members", "crew")["members"]]


def test_it_says_what_each_column_became_and_who_is_new():
    done = command("import", EXPORTS / "typeform.csv", *TEAM)
    lines = [" ".join(line.split()) for line in done.stderr.splitlines()]

    assert "#2 person What is your email?" in lines
    assert "#4 rationale Why? (for 'Should we renew the lease?')" in lines
    assert "New to the team: mara@example.org, theo@example.org and ines@example.org." in lines
    assert "'Network ID'" in done.stderr
    again = command_json("import", EXPORTS / "typeform.csv", *TEAM)
    assert (again["new_people"], again["columns"][7]["role"]) == ([], "decided_at")


def test_without_a_terminal_it_stops_with_flags_that_settle_it(tmp_path):
    command("team", "add-member", "crew", "mara")

    stopped = command("import", JOURNAL, *TEAM, check=False)
    assert stopped.returncode == 1
    flags = shlex.split(stopped.stderr.splitlines()[1].partition(": ")[2])

    stopped = command("import", JOURNAL, *TEAM, *flags, check=False)
    assert stopped.returncode == 1
    [same] = [line for line in stopped.stderr.splitlines() if "--same" in line]

    assert command_json("import", JOURNAL, *TEAM, *flags, *shlex.split(same)[1:])["added"] == 2
    assert members() == ["mara"]
    command("import", JOURNAL, *TEAM, *flags, "--new", "Mara Lind")
    assert members() == ["mara", "Mara Lind"]


def test_at_a_terminal_it_asks():
    command("team", "add-member", "crew", "mara")

    shown = at_a_terminal("import", JOURNAL, *TEAM, typed=["7", "1", "1"])

    assert all(part in shown for part in ("who decided?", "from 1 to 2", "Who is 'Mara Lind'?"))
    assert (members(), command_json("choice", "list", "mara")["total"]) == (["mara"], 2)


def test_a_headers_escape_codes_do_not_reach_the_terminal(tmp_path):
    (path := tmp_path / "a.csv").write_text("Name,Go?,\x1b[2JVenue\nann,No,Hall\nbob,No,Hall\n")

    stopped = command("import", path, *TEAM, check=False)
    taken = command("import", path, *TEAM, "--column", "#3=question")

    assert "--column '#3=question'" in stopped.stderr
    assert "\x1b" not in stopped.stderr + taken.stderr
