"""A former handle goes on meaning its person."""

import pytest

from sync_hermes.api.access import ADD_MEMBER, LIST_MEMBERS
from sync_hermes.api.captures import MATCH_SPEAKER
from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.decisions import ENTER_DECISION, QUERY_HISTORY
from sync_hermes.api.ledger.importing import IMPORT_TASKS
from sync_hermes.api.ledger.tasks import LIST_TASKS
from sync_hermes.api.merging import DROP_ALIAS, LIST_ALIASES
from sync_hermes.api.trust import IMPORT_PREFERENCES, LIST_PREFERENCES
from sync_hermes.api.visibility import GRANT_ACCESS, REVOKE_ACCESS
from sync_hermes.core.errors import Conflict
from tests.support.samples import row
from tests.support.site import command, command_json
from tests.support.voting import predicted, vote


@pytest.fixture
def merged(sqlite_site, merge):
    sqlite_site.record([row("old"), row("new", "s2"), row("mate")])
    merge(sqlite_site)
    return sqlite_site


def members(site):
    return [one.person for one in site.operator.call(LIST_MEMBERS, team="crew").members]


def test_a_later_import_follows_a_chain_of_merges(site, merge):
    site.record([row("a"), row("b"), row("c")])
    merge(site, "a", "b")
    merge(site, "b", "c")

    recorded = site.record([row("A", "s2"), row("b", "s3"), row("mate", moved_by="a|@b")])

    assert (recorded.people, members(site)) == (2, ["c", "mate"])
    assert "A as c, b as c" in recorded.notes[0]
    assert site.profile("a").choices_count == 3
    assert site.operator.call(LIST_CHOICES, person="mate").choices[0].moved_by == ["c"]
    listed = site.operator.call(LIST_ALIASES, person="c").aliases
    assert [(one.alias, one.person) for one in listed] == [("a", "c"), ("b", "c")]


def test_an_alias_is_its_person_to_other_commands(merged):
    call = merged.operator.call

    assert call(ADD_MEMBER, team="another", person="OLD").person == "new"
    assert merged.member("old").get("/profile", params={"person": "old"}).json()["person"] == "new"
    as_old, as_new = predicted(merged, [vote(one, "s9", "", 0) for one in ("old", "new")])
    assert as_old == as_new
    call(IMPORT_PREFERENCES, team="crew", rows=[{"person": "mate", "delegate": "old"}])
    assert call(LIST_PREFERENCES, team="crew", person="mate").preferences[0].delegates == ["new"]
    assert call(MATCH_SPEAKER, team="crew", name="Someone", person="old").person == "new"
    entered = call(ENTER_DECISION, team="crew", text="Go.", owner="Old")
    assert entered.participants[0].person == "new"


def test_an_alias_is_its_person_in_filters_trackers_and_grants(merged):
    call = merged.operator.call
    task = {"id": "a", "title": "A", "state": "open", "status": "open", "assignee": "old"}
    call(IMPORT_TASKS, team="crew", source="beads", tasks=[task])
    call(ENTER_DECISION, team="crew", text="Go.", owner="new")
    call(ADD_MEMBER, team="another", person="mate")
    call(GRANT_ACCESS, team="another", person="new")

    assert [one.assignee for one in call(LIST_TASKS, assignee="old").tasks] == ["new"]
    assert len(call(QUERY_HISTORY, team="crew", participant="old").decisions) == 1
    assert call(REVOKE_ACCESS, team="another", person="old").person == "new"


def test_an_alias_is_no_way_to_speak_for_someone_with_a_key(merged):
    own, admin = merged.member("new"), merged.member("admin", "admin")
    choices = {"team": "crew", "choices": [row("old", "s3")]}
    preferences = {"rows": [{"person": "old", "delegate": "admin"}]}

    assert admin.post("/choices", json=choices).json()["pending"] == 1
    path = IMPORT_PREFERENCES.route.path.format(team="crew")
    assert admin.post(path, json=preferences).status_code == 403
    assert admin.delete("/aliases", params={"alias": "old"}).status_code == 404
    assert own.post("/choices", json=choices).json()["added"] == 1
    assert own.get("/aliases").json()["total"] == 1


def test_an_alias_holds_in_its_own_tenant_only(merged):
    other = merged.beside(tenant="other")
    other.record([row("old")])

    assert members(other) == ["old"]
    assert other.operator.call(LIST_ALIASES).total == 0


def test_a_dropped_alias_is_free_for_someone_else(merged):
    merged.operator.call(DROP_ALIAS, alias="Old")
    merged.record([row("old", "s3")])

    assert members(merged) == ["mate", "new", "old"]
    assert merged.profile("new").choices_count == 2


@pytest.mark.parametrize(
    ("old", "into", "cause"),
    [("old", "new", "one person already"), ("old", "mate", "is an alias of new")],
)
def test_an_alias_is_not_merged_again(merged, merge, old, into, cause):
    with pytest.raises(Conflict, match=cause):
        merge(merged, old, into)


def test_from_the_command_line(sqlite_site):
    sqlite_site.record([row("old", choice="Maybe"), row("new")])

    foreseen = command("person", "merge", "old", "new", "--dry-run").stdout
    merged = command_json("person", "merge", "old", "new")

    assert "0 choices moved, 1 dropped" in foreseen
    assert "Maybe" in foreseen
    assert (merged["person"], merged["alias"], merged["dropped"]) == ("new", "old", 1)
