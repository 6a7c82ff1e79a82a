"""How a merge treats a person's other data, and that it covers every table."""

import pytest
from sqlalchemy import Column, Integer, MetaData, Table

from sync_hermes.api.access import ADD_MEMBER, LIST_KEYS
from sync_hermes.api.audit import LIST_AUDIT
from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.decisions import ENTER_DECISION, GET_DECISION
from sync_hermes.api.drafts import CONFIRM_DRAFT, FILE_DRAFT, LIST_DRAFTS
from sync_hermes.api.evaluation import GET_CONTEXT, SET_CONTEXT
from sync_hermes.api.interview import LIST_INTERVIEW_ANSWERS as ANSWERS
from sync_hermes.api.ledger.origins import LIST_INSTANCES, REGISTER_INSTANCE
from sync_hermes.api.ledger.tasks import GET_TASK
from sync_hermes.api.merging import DROP_ALIAS
from sync_hermes.api.principles import ADD_PRINCIPLE, JUDGE_CHOICE
from sync_hermes.api.profiles import (
    DISPUTE_SIGNAL,
    GET_PROFILE,
    LIST_CORRECTIONS,
    LIST_FEEDBACK,
    SUBMIT_FEEDBACK,
)
from sync_hermes.api.sign_ins import CREATE_LOGIN_LINK, LIST_SESSIONS
from sync_hermes.api.skills import GET_SKILL, PUT_SKILL
from sync_hermes.api.trust import LIST_PREFERENCES, MOST_CATEGORIES, SET_PREFERENCE
from sync_hermes.api.visibility import GET_NAMING, GRANT_ACCESS, LIST_GRANTS, SET_NAMING
from sync_hermes.app.merging.generic_policies import Move, keys_with
from sync_hermes.app.merging.policies import POLICIES
from sync_hermes.core.errors import Conflict
from sync_hermes.core.schema import metadata, partial_index
from sync_hermes.people.principles.tables import judgments
from tests.support.interview import sit
from tests.support.samples import row
from tests.support.work import create, do


def names_a_person(column):
    if column is judgments.c.judged_by:  # A kind of judge, such as "reader".
        return False
    if column.foreign_keys:
        return any(
            key.column.table.name == "people" or names_a_person(key.column)
            for key in column.foreign_keys
        )
    return column.name.endswith(("person_id", "caller_id", "_by", "by_id"))


def test_every_column_that_names_a_person_has_a_policy():
    columns = [column for table in metadata.tables.values() for column in table.c]

    assert [str(one) for one in columns if names_a_person(one) and one not in POLICIES] == []


def test_every_move_that_could_collide_says_what_then():
    blind = [one for one, how in POLICIES.items() if isinstance(how, Move) and not how.on_collision]

    assert [str(column) for column in blind if keys_with(column)] == []


def test_a_partial_unique_index_counts_as_a_key():
    only_open = partial_index("one_open", "person_id", "slot", where="slot > 0", unique=True)
    table = Table("t", MetaData(), Column("person_id", Integer), Column("slot", Integer), only_open)

    [key] = keys_with(table.c.person_id)

    assert ([one.name for one in key.rest], str(key.among)) == (["slot"], "slot > 0")


def test_all_that_either_wrote_is_kept(site, merge):
    call = site.operator.call
    agents = {person: site.agent(person) for person in ("old", "new")}
    for person, agent in agents.items():
        agent.call(PUT_SKILL, name="Email", files={"SKILL.md": f"By {person}.", "a.md": "Same."})
        agent.call(REGISTER_INSTANCE, name="laptop")
        read = agent.call(GET_PROFILE).read_id
        agent.call(SUBMIT_FEEDBACK, read_id=read, useful=True, comment=person)
        call(SET_CONTEXT, person=person, text=f"Of {person}.")
        call(DISPUTE_SIGNAL, person=person, signal="care", note=f"Says {person}.")
    agents["new"].call(PUT_SKILL, name="email-2", files={"SKILL.md": "In the way."})
    task = do(agents["old"], create(agents["old"]))
    decision = call(ENTER_DECISION, team="crew", text="Go.", owner="old")
    call(SET_NAMING, person="old", named=False)

    notes = " ".join(merge(site).notes)

    new = {"person": "new"}
    assert call(GET_SKILL, name="email", **new).files["SKILL.md"] == "By new."
    assert call(GET_SKILL, name="email-3", **new).files == {"SKILL.md": "By old.", "a.md": "Same."}
    assert "'Email-3'" in notes
    assert [one.name for one in call(LIST_INSTANCES).instances] == ["laptop", "laptop-2"]
    assert {one.comment for one in call(LIST_FEEDBACK, **new).feedback} == {"old", "new"}
    assert [one.text for one in call(GET_CONTEXT, **new).contexts] == ["Of new.", "Of old."]
    assert [c.note for c in call(LIST_CORRECTIONS, **new).corrections] == ["Says new.\nSays old."]
    worked = call(GET_TASK, id=task.id)
    assert (worked.requester, worked.worker) == ("new", "new")
    assert call(GET_DECISION, team="crew", id=decision.id).participants[0].person == "new"
    assert not call(GET_NAMING, **new).named


def test_interviews_drafts_and_private_choices_come_along(site, merge):
    call = site.operator.call
    for person, why in (("old", "Too risky."), ("new", "Too dear.")):
        agent = site.agent(person)
        sit(site, person, "caution", 2)
        for question in ("Go?", "Stay?"):
            filed = agent.call(FILE_DRAFT, question=question, choice="No", rationale=why)
        call(CONFIRM_DRAFT, id=filed.id)
    answered = {one.dilemma for p in ("old", "new") for one in call(ANSWERS, person=p).answers}

    merge(site)

    profile = site.profile("new")
    assert (profile.choices_count, profile.interview.answers) == (2, len(answered))
    assert call(LIST_DRAFTS, person="new").total == 2


def test_principles_come_along_with_their_record_and_so_do_precedents(site, merge):
    call, asked = site.operator.call, "Should we sign the three-year lease?"
    site.record([row("old", "lease", "No", question=asked, rationale="Too long."), row("new")])
    rule = call(ADD_PRINCIPLE, person="old", text="Signs nothing for over a year.")
    call(ADD_PRINCIPLE, person="new", text="Ships nothing on a Friday.")
    [choice] = call(LIST_CHOICES, person="old").choices
    call(JUDGE_CHOICE, id=rule.id, choice_id=choice.id, verdict="kept")
    assert site.profile("new", situation=asked).precedents == []

    merge(site)

    profile = site.profile("new", situation=asked)
    assert [(one.text, one.kept) for one in profile.principles] == [
        ("Ships nothing on a Friday.", 0),
        ("Signs nothing for over a year.", 1),
    ]
    assert [one.rationale for one in profile.precedents] == ["Too long."]


def test_the_principles_of_a_handle_with_no_choices_come_along_too(sqlite_site, merge):
    site = sqlite_site
    site.record([row("new")])
    site.operator.call(ADD_MEMBER, team="crew", person="old")
    site.operator.call(ADD_PRINCIPLE, person="old", text="Ships nothing on a Friday.")

    merge(site)

    assert '"Ships nothing on a Friday."' in site.profile("new").context_block


def test_the_higher_role_and_the_longer_grant_stand(site, merge):
    call = site.operator.call
    for team, old, new in (("a", "owner", "member"), ("b", "member", "admin")):
        call(ADD_MEMBER, team=team, person="old", role=old)
        call(ADD_MEMBER, team=team, person="new", role=new)
    call(ADD_MEMBER, team="c", person="old")
    call(ADD_MEMBER, team="d", person="host")
    call(GRANT_ACCESS, team="c", person="new")
    call(GRANT_ACCESS, team="d", person="old")
    call(GRANT_ACCESS, team="d", person="new", expires_at="2199-01-01")

    assert merge(site).roles == {"a": "owner", "b": "admin", "c": "member"}

    assert call(LIST_GRANTS, team="c").grants == []
    assert [(g.person, g.expires_at) for g in call(LIST_GRANTS, team="d").grants] == [("new", None)]


def test_preferences_of_both_and_for_both_are_joined(site, merge):
    def stated(person):
        listed = site.operator.call(LIST_PREFERENCES, team="crew", person=person).preferences
        return {one.category: one.delegates for one in listed}

    site.record([row(person) for person in ("old", "new", "a", "b", "c")])
    for person, category, delegates in (
        ("old", "money", ["c", "a"]),
        ("new", "Money", ["a", "b"]),
        ("old", None, ["b"]),
        ("a", None, ["old", "b", "new"]),
    ):
        chosen = {"person": person, "category": category, "delegates": delegates}
        site.operator.call(SET_PREFERENCE, team="crew", **chosen)

    merge(site)

    assert stated("new") == {None: ["b"], "Money": ["a", "b", "c"]}
    assert stated("a") == {None: ["new", "b"]}


def test_more_preferences_than_one_person_may_have_are_refused(sqlite_site, merge):
    sqlite_site.record([row("old"), row("new")])
    for number in range(MOST_CATEGORIES + 1):
        chosen = {"person": "new" if number else "old", "category": f"c{number}"}
        sqlite_site.operator.call(SET_PREFERENCE, team="crew", delegates=["new"], **chosen)

    with pytest.raises(Conflict, match="preference clear"):
        merge(sqlite_site)


def login_link(site, person):
    return site.operator.call(CREATE_LOGIN_LINK, person=person, url=site.url).url


@pytest.mark.parametrize(
    ("new_has_a_key", "keep_keys", "goes_on"),
    [(True, False, False), (True, True, True), (False, False, True)],
)
def test_the_old_ways_in_end_where_both_have_had_one(
    sqlite_site, merge, new_has_a_key, keep_keys, goes_on
):
    site = sqlite_site
    site.record([row("new")])
    old = site.member("old")
    site.http().post(login_link(site, "old"))
    unused = login_link(site, "new")
    if new_has_a_key:
        site.key("new")

    merged = merge(site, keep_keys=keep_keys)

    assert old.get("/profile").json().get("person") == ("new" if goes_on else None)
    assert len(site.operator.call(LIST_SESSIONS, person="new").sessions) == goes_on
    keys = site.operator.call(LIST_KEYS, person="new").keys
    assert merged.revoked_keys == [key.id for key in keys if key.revoked_at]
    assert "1 key and 1 console session of old" in merged.notes[0]
    assert site.http().post(unused).status_code == 401


def test_the_log_is_not_rewritten_and_stays_the_persons_to_read(site, merge):
    site.member("old").get("/profile")
    site.operator.call(ADD_MEMBER, team="crew", person="new")
    last = site.member("last")
    before = site.audit(person="old")

    merge(site)
    merge(site, "new", "last")
    site.operator.call(DROP_ALIAS, alias="old")
    newcomer = site.member("old")

    assert ("old", "get_profile") in [(one.caller, one.operation) for one in before]
    assert all(one in site.audit(person="last") for one in before)
    assert {one.id for one in before} <= {one["id"] for one in last.get("/audit").json()["entries"]}
    assert "get_profile" not in newcomer.get("/audit").text
    merges = site.operator.call(LIST_AUDIT, operation="merge_people").entries
    assert [one.target for one in merges] == ["new", "old"]
