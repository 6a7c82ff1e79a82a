"""A name or alias that was made in one team gives nobody anything in another."""

import pytest

from sync_hermes.api.access import ADD_MEMBER, LIST_MEMBERS
from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.fleet.roster import APPLY_ROSTER
from sync_hermes.api.invites import CREATE_INVITE
from sync_hermes.api.merging import DROP_ALIAS, LIST_ALIASES, MERGE_PEOPLE
from sync_hermes.api.personal_data import ERASE_PERSON, READMIT_HANDLE
from sync_hermes.api.visibility import GRANT_ACCESS
from sync_hermes.core.errors import Conflict, Invalid
from tests.support.samples import row

MARK = "Zanzibar"
URL = "https://sync.example.com"


def members(site, team):
    return [one.person for one in site.operator.call(LIST_MEMBERS, team=team).members]


def take_as_alias(http, own="mallory", team="mine"):
    http.post(f"/team/{team}/members", json={"person": "dana"}).raise_for_status()
    return http.post("/people/merge", json={"old": "dana", "into": own}).raise_for_status().json()


def accepted(site, link):
    """Accepts an invite link, and returns a client with a human key for the resulting person."""
    joined = site.http(link.rpartition("/")[2]).post("/invite/accept", json={"url": URL})
    return site.http(site.key(joined.json()["person"], human=True))


def take_by_invite(site, http, team="mine"):
    invite = http.post(f"/team/{team}/invites", json={"person": "dana", "url": URL})
    return accepted(site, invite.json()["url"])


def test_an_alias_gives_no_reasons_or_place_in_another_team(site):
    mallory = site.member("mallory")
    merged = take_as_alias(mallory)

    site.record([row("dana", rationale=MARK), row("bo", moved_by="dana")], "board")
    site.record([row("dana", rationale=MARK)])

    assert MARK not in mallory.get("/export").text
    assert members(site, "board") == ["bo", "dana"]
    assert site.operator.call(LIST_CHOICES, person="bo").choices[0].moved_by == ["dana"]
    assert merged["alias_teams"] == ["mine"]
    assert "dana as mallory" in site.record([row("dana")], "mine").notes[0]
    assert site.profile("dana").choices_count == 2


def test_each_teams_alias_is_listed_and_dropped_apart(site):
    take_as_alias(site.member("mallory"))
    take_as_alias(site.member("nick"), "nick", "nicks")

    with pytest.raises(Conflict, match="--team"):
        site.operator.call(DROP_ALIAS, alias="dana")
    site.operator.call(DROP_ALIAS, alias="dana", team="mine")

    listed = site.operator.call(LIST_ALIASES).aliases
    assert [(one.alias, one.person, one.team) for one in listed] == [("dana", "nick", "nicks")]


def test_an_alias_takes_no_members_own_handle(sqlite_site):
    site, mallory = sqlite_site, sqlite_site.member("mallory")
    take_as_alias(mallory)
    site.record([row("dana")])
    site.record([row("0xDA")], "mine")
    site.operator.call(MERGE_PEOPLE, old="0xDA", into="dana")

    site.record([row("dana", "s2", rationale=MARK)], "mine")

    assert MARK not in mallory.get("/export").text


@pytest.mark.parametrize("how", ["alias", "dropped alias", "invite"])
def test_erasing_oneself_blocks_a_taken_handle_in_no_other_team(site, how):
    holder = site.member("mallory")
    holder.post("/team/mine/members", json={"person": "stays"}).raise_for_status()
    if how == "invite":
        holder = take_by_invite(site, holder)
    else:
        take_as_alias(holder)
    if how == "dropped alias":
        holder.delete("/aliases", params={"alias": "dana"}).raise_for_status()

    site.record([row("bo", moved_by="dana")], "board")
    own = holder.get("/me").json()["person"]
    holder.post("/erase", json={"confirm": own}).raise_for_status()

    assert site.record([row("dana")], "board").added == 1
    assert site.operator.call(LIST_CHOICES, person="bo").choices[0].moved_by == ["dana"]
    if how != "dropped alias":
        assert site.record([row("dana"), row("stays")], "mine").added == 1
        site.operator.call(READMIT_HANDLE, handle="dana")
        assert site.record([row("dana")], "mine").added == 1


def test_an_admin_takes_neither_a_handle_nor_the_operators_alias_by_a_merge(sqlite_site):
    site, admin = sqlite_site, sqlite_site.member("admin", "admin")
    rows = [row("dana"), row("bo"), row("0xB0")]
    admin.post("/choices", json={"team": "crew", "choices": rows}).raise_for_status()
    site.operator.call(MERGE_PEOPLE, old="0xB0", into="bo")

    for old, into in (("admin", "dana"), ("bo", "admin")):
        refusal = admin.post("/people/merge", json={"old": old, "into": into})
        assert (refusal.status_code, "in every team" in refusal.text) == (403, True)


def test_a_handle_taken_by_ones_own_invite_gets_nothing_in_another_team(site):
    call, lead = site.operator.call, site.member("lead", "owner", "board")
    holder = take_by_invite(site, site.member("mallory"))
    rows = [row("dana", question="Ship?", rationale=MARK), row("bo")]
    roster = {"harnesses": {"h": {"command": ["true"]}}, "agents": {"dana": {"harnesses": "h"}}}

    for team in ("board", "crew", "new"):
        with pytest.raises(Invalid, match="another team's invite"):
            site.record(rows, team)
    assert [bad.line for bad in site.record(rows, "board", skip_bad=True).skipped] == [1]
    assert lead.post("/choices", json={"team": "board", "choices": rows}).status_code == 422
    for operation in (ADD_MEMBER, GRANT_ACCESS):
        with pytest.raises(Conflict, match="--same-person"):
            call(operation, team="board", person="dana")
    with pytest.raises(Conflict, match="--same-person"):
        call(APPLY_ROSTER, team="board", roster=roster)

    assert MARK not in holder.get("/export").text
    assert [one["team"] for one in holder.get("/teams").json()["teams"]] == ["mine"]
    assert call(LIST_CHOICES, person="bo").choices[0].question == "Ship?"
    call(ERASE_PERSON, person="dana", confirm="dana")
    call(READMIT_HANDLE, handle="dana")
    assert site.record(rows, "board").added == 1


def test_an_invited_colleague_is_known_where_their_inviter_or_a_voucher_says(sqlite_site):
    site, call = sqlite_site, sqlite_site.operator.call
    lead, other = site.member("lead", "admin"), site.member("other", "admin", "design")
    call(ADD_MEMBER, team="also run", person="lead", role="admin")
    dana = take_by_invite(site, lead, "crew")
    accepted(site, call(CREATE_INVITE, team="crew", person="bo", url=URL).url)

    assert [site.record([row("dana")], team).added for team in ("crew", "also run")] == [1, 1]
    assert dana.post("/choices", json={"team": "hers", "choices": [row("dana")]}).is_success
    assert site.record([row("bo")], "board").added == 1
    vouched = {"person": "dana", "same_person": True}
    other.post("/team/design/members", json=vouched).raise_for_status()
    assert site.record([row("dana")], "design").added == 1
    with pytest.raises(Invalid, match="another team's invite"):
        site.record([row("dana")], "board")
    call(ADD_MEMBER, team="board", **vouched)
    assert site.record([row("dana")], "anywhere").added == 1
