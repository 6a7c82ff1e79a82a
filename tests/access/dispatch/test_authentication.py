import pytest

from sync_hermes.access.dispatch.admission import FAILED_SIGN_INS_A_MINUTE
from sync_hermes.api.access import ADD_MEMBER, CREATE_KEY, LIST_KEYS, REVOKE_KEY
from sync_hermes.core.errors import NotFound
from tests.support.samples import CAUTIOUS, THRIFTY, rows_of


def test_a_key_is_stored_only_as_a_hash_and_never_shown_again(site):
    site.operator.call(ADD_MEMBER, team="crew", person="member")
    issued = site.operator.call(CREATE_KEY, person="MEMBER", scopes=["ledger"])

    me = site.http(issued.key).get("/me").json()

    assert (me["person"], me["kind"], me["key_id"], me["scopes"]) == (
        "member",
        "agent",
        issued.id,
        ["ledger"],
    )
    assert issued.key[-24:] not in site.dump()
    assert issued.key not in site.operator.call(LIST_KEYS).model_dump_json()


def test_a_revoked_key_is_refused_at_once_by_every_replica(site):
    site.operator.call(ADD_MEMBER, team="crew", person="member")
    issued = site.operator.call(CREATE_KEY, person="member")
    clients = [site.http(issued.key), site.beside().http(issued.key)]
    assert [client.get("/profile").status_code for client in clients] == [200, 200]

    site.operator.call(REVOKE_KEY, id=issued.id)

    assert [client.get("/profile").status_code for client in clients] == [401, 401]
    refused = site.audit(outcome="unauthenticated")
    assert [(entry.caller, entry.key_id) for entry in refused] == [("member", issued.id)] * 2


@pytest.mark.parametrize("header", [b"", b"Bearer", b"Basic YTpi", b"Bearer \xff\xfe", b"Bearer x"])
def test_a_call_without_a_valid_key_gets_a_problem_document(sqlite_site, header):
    response = sqlite_site.http().get("/profile", headers={b"Authorization": header})

    assert response.status_code == response.json()["status"] == 401
    assert response.headers["content-type"] == "application/problem+json"
    assert response.headers["www-authenticate"] == "Bearer"
    assert "key create" in response.json()["detail"]


def test_failed_sign_ins_cannot_flood_the_log_or_lock_out_a_valid_key(site):
    member, stranger = site.member("member"), site.http("sync_agent_wrong")

    statuses = [stranger.get("/profile").status_code for _ in range(FAILED_SIGN_INS_A_MINUTE + 20)]

    assert statuses == [401] * FAILED_SIGN_INS_A_MINUTE + [429] * 20
    logged = [entry for entry in site.audit() if entry.caller == "anonymous"]
    assert len(logged) == FAILED_SIGN_INS_A_MINUTE + 1
    assert member.get("/profile").status_code == 200
    site.clock.advance(61)
    assert stranger.get("/profile").status_code == 401


def test_tenants_share_handles_and_nothing_else(site):
    other = site.beside(tenant="other")
    site.record(rows_of("member", CAUTIOUS[:3]))
    other.record(rows_of("member", THRIFTY[:2]))
    theirs = other.operator.call(CREATE_KEY, person="member")

    # Whichever tenant the server was started for, a key belongs to its person's.
    decisions = site.http(theirs.key).get("/recent-decisions").json()["decisions"]

    assert {decision["rationale"] for decision in decisions} == set(THRIFTY[:2])
    assert site.profile("member").choices_count == 3
    assert site.operator.call(LIST_KEYS).total == 0
    assert "create_key" not in {entry.operation for entry in site.audit()}
    with pytest.raises(NotFound):
        site.operator.call(REVOKE_KEY, id=theirs.id)
