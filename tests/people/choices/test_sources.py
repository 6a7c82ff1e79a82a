import psycopg
import pytest

from sync_hermes.api.access import ADD_MEMBER, REMOVE_MEMBER
from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES
from sync_hermes.api.sources import ADD_SOURCE, LIST_SOURCES, PULL_SOURCE, REMOVE_SOURCE
from sync_hermes.core.errors import Invalid, NotFound, Unavailable
from tests.support.site import command

QUERY = """
SELECT player AS person, round AS scenario, 'Round ' || round || '?' AS question,
       ARRAY['Left', 'Right'] AS options, pick AS choice, why AS rationale, at AS decided_at
FROM votes WHERE player NOT LIKE 'bot%' -- people only
"""


@pytest.fixture
def game(empty_postgresql):
    """Someone's own database, with made-up votes."""
    with psycopg.connect(empty_postgresql, autocommit=True) as db:
        db.execute(
            "CREATE TABLE votes (player text, round int, pick text, why text, at timestamptz)"
        )
        db.execute(
            "INSERT INTO votes VALUES ('first', 1, 'Left', 'Too risky.', '2025-05-01'),"
            " ('second', 1, 'Right', NULL, '2025-05-02'), ('bot1', 1, 'Left', NULL, NULL)"
        )
        yield db


@pytest.fixture
def add(site, game, empty_postgresql):
    def add(query=QUERY, url=empty_postgresql):
        return site.operator.call(
            ADD_SOURCE, name="game", team="crew", url=url, query=query, every_minutes=0
        )

    return add


def pull(site, **arguments):
    return site.operator.call(PULL_SOURCE, name="Game", **arguments)


def test_each_pull_takes_what_is_new_late_or_edited(site, game, add):
    add()
    assert (pull(site).added, pull(site).choices) == (2, 0)

    game.execute("INSERT INTO votes VALUES ('first', 0, 'Right', NULL, '2020-01-01')")
    game.execute("UPDATE votes SET why = 'Cheaper.' WHERE player = 'second'")
    later = pull(site)

    assert (later.choices, later.added, later.updated) == (2, 1, 1)
    assert site.operator.call(LIST_CHOICES, person="second").choices[0].rationale == "Cheaper."
    assert site.operator.call(LIST_SOURCES).sources[0].pulled_at is not None


def test_a_change_of_mind_and_back_is_seen_without_dates(site, game, add):
    add()
    for pick in ("Left", "Right", "Left"):
        game.execute("INSERT INTO votes VALUES ('third', 1, %s)", [pick])
        pull(site)

    assert site.operator.call(LIST_CHOICES, person="third").choices[0].choice == "Left"


def test_a_removed_members_rows_wait_until_they_are_back(site, game, add):
    add()
    pull(site)
    site.operator.call(REMOVE_MEMBER, team="crew", person="first")
    game.execute("INSERT INTO votes VALUES ('first', 2, 'Left'), ('secnod', 2, 'Left')")

    assert pull(site).new_people == ["secnod"]
    assert site.operator.call(LIST_CHOICES, person="first").total == 1

    site.operator.call(ADD_MEMBER, team="crew", person="first")
    assert pull(site).added == 1


def test_a_pull_does_not_bring_back_a_deleted_choice(site, game, add):
    add()
    pull(site)
    site.operator.call(
        DELETE_CHOICE, id=site.operator.call(LIST_CHOICES, person="first").choices[0].id
    )

    pull(site)
    game.execute("UPDATE votes SET why = 'Far too risky.' WHERE player = 'first'")

    assert "Left out 1 choice deleted earlier" in pull(site).notes[0]
    assert site.profile("first").choices_count == 0


def test_a_bad_row_stops_the_pull_and_when_skipped_stays_new(site, game, add):
    game.execute("INSERT INTO votes VALUES ('third', 1, 'Up'), ('fourth', 1, NULL)")
    add()
    with pytest.raises(Invalid, match="line 4"):
        pull(site)

    assert pull(site, skip_bad=True).added == 2
    assert [bad.line for bad in pull(site, skip_bad=True).skipped] == [3, 4]
    game.execute("UPDATE votes SET pick = 'Left' WHERE player IN ('third', 'fourth')")
    assert pull(site).added == 2


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM votes RETURNING player AS person, pick AS choice, round AS scenario",
        f"{QUERY}; DELETE FROM votes",
        f"{QUERY}) AS x; COMMIT; DELETE FROM votes; SELECT * FROM (SELECT 1",
        "SELECT 'p' AS person, wipe() AS choice, 's' AS scenario",
    ],
)
def test_the_source_is_never_changed(site, game, add, query):
    game.execute(
        "CREATE FUNCTION wipe() RETURNS text AS $$DELETE FROM votes; SELECT 'x'$$ LANGUAGE sql"
    )

    with pytest.raises(Invalid, match="must be one SELECT"):  # noqa: PT012
        add(query)
        pull(site)

    assert game.execute("SELECT count(*) FROM votes").fetchone() == (3,)


def test_a_source_that_cannot_work_is_refused_when_it_is_added(site, add, tmp_path):
    with pytest.raises(Invalid, match="choice"):
        add("SELECT player AS person, round AS scenario FROM votes")
    with pytest.raises(Unavailable, match="cannot be reached"):
        add(url=f"postgresql:///game?host={tmp_path}")
    with pytest.raises(Invalid, match="not a PostgreSQL URL") as refusal:
        add(url="hunter2")

    assert "hunter2" not in str(refusal.value)
    assert site.operator.call(LIST_SOURCES).sources == []


def test_the_url_is_stored_encrypted_under_a_key_outside_the_database(site, add):
    add()
    assert "search_path" not in site.dump()

    (site.settings.home / "encryption.key").unlink()

    with pytest.raises(Unavailable, match="SYNC_ENCRYPTION_KEY"):
        pull(site)


def test_removing_a_source_keeps_its_choices(site, add):
    add()
    pull(site)

    site.operator.call(REMOVE_SOURCE, name="game")

    assert site.profile("first").choices_count == 1
    with pytest.raises(NotFound):
        pull(site)


def test_only_the_operator_sets_a_source(sqlite_site, game, empty_postgresql):
    sqlite_site.member("owner", "owner")
    remote = {"SYNC_URL": sqlite_site.url, "SYNC_API_KEY": sqlite_site.key("owner", human=True)}
    adding = (
        "source",
        "add",
        "game",
        "--team",
        "crew",
        "--url",
        empty_postgresql,
        "--query",
        QUERY,
    )

    refused = command(*adding, env=remote, check=False)
    command(*adding)

    assert (refused.returncode, "Only the operator" in refused.stderr) == (1, True)
    command("source", "pull", "game")
    assert sqlite_site.profile("first").choices_count == 1
    assert "Round" not in command("source", "remove", "game").stdout
