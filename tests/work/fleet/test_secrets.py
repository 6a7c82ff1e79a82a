from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.fernet import Fernet

from sync_hermes.api.contracts import GET_APPROVAL_KEY
from sync_hermes.api.fleet import secrets as api
from sync_hermes.core.errors import Conflict, Forbidden, NotFound, Unavailable
from tests.support.fleet import Fleet, roster
from tests.support.site import command, command_json

VALUE = "planted-in-the-vault"
DB = {"team": "crew", "name": "db"}


@pytest.fixture
def fleet(site):
    declared = roster("ada", "bo", "cy", "di", machines={"safe": {"trusted": True}, "cafe": {}})
    for name, machine in (("ada", "safe"), ("bo", "cafe"), ("di", "safe")):
        declared["agents"][name]["machine"] = machine
    fleet = Fleet(site, declared)
    fleet.call(api.PUT_SECRET, name="db", value=VALUE, allow=["ada", "bo", "cy", "boss"])
    return fleet


def ask(agent):
    return agent.call(api.REQUEST_HANDLE, **DB, purpose="A backup").handle


def redeem(agent, handle=None):
    return agent.call(api.REDEEM_HANDLE, handle=handle or ask(agent)).value


def test_it_takes_the_allow_list_and_a_trusted_machine_and_the_record_outlives_it(fleet):
    assert [redeem(one) for one in (fleet.agents["ada"], fleet.agents["cy"], fleet.boss)] == [
        VALUE
    ] * 3
    with pytest.raises(Forbidden, match="does not trust cafe"):
        ask(fleet.agents["bo"])
    with pytest.raises(NotFound):
        ask(fleet.agents["di"])

    handle = ask(fleet.agents["ada"])
    fleet.call(api.DELETE_SECRET, name="db")
    fleet.call(api.PUT_SECRET, name="db", value="another", allow=["ada"])

    with pytest.raises(NotFound):
        redeem(fleet.agents["ada"], handle)
    rows = fleet.site.audit(operation="request_secret_handle")
    assert Counter(row.outcome for row in rows) == {"ok": 4, "forbidden": 1, "not_found": 1}
    assert {(row.team, row.object) for row in rows} == {("crew", "secret:db")}
    assert [one.purpose for one in fleet.call(api.LIST_SECRET_GRANTS).grants] == ["A backup"] * 4


def test_leaving_the_roster_gives_an_untrusted_machine_no_secret(fleet):
    fleet.apply(roster("cy"), dry_run=True)
    assert "bo" in fleet.call(api.LIST_SECRETS).secrets[0].allow

    fleet.apply(roster("cy"))

    with pytest.raises(NotFound):
        ask(fleet.agents["bo"])
    assert fleet.call(api.LIST_SECRETS).secrets[0].allow == ["ada", "boss", "cy"]


def test_a_handle_is_its_keys_own_for_five_minutes_while_it_is_allowed(fleet):
    fleet.site.clock.stop()
    ada = fleet.agents["ada"]
    in_time, late = ask(ada), ask(ada)
    for other in (fleet.agents["cy"], fleet.site.agent("ada")):
        with pytest.raises(NotFound):
            redeem(other, in_time)

    fleet.site.clock.advance(299)
    assert redeem(ada, in_time) == VALUE
    fleet.site.clock.advance(1)
    with pytest.raises(Conflict, match="expired"):
        redeem(ada, late)

    withdrawn = ask(ada)
    fleet.call(api.PUT_SECRET, name="db", allow=["cy"])
    with pytest.raises(NotFound):
        redeem(ada, withdrawn)
    assert redeem(fleet.agents["cy"]) == VALUE


def test_fifty_racing_redemptions_yield_one_value_which_is_nowhere_in_the_clear(fleet):
    key = fleet.site.key("ada", scopes=["ledger"])
    replicas = [site.http(key) for site in (fleet.site, fleet.site.beside())]
    handle = replicas[0].post("/secret-handles", json={**DB, "purpose": "A race"}).json()["handle"]

    def race(replica):
        return replica.post("/secret-handles/redeem", json={"handle": handle})

    with ThreadPoolExecutor(50) as pool:
        replies = list(pool.map(race, replicas * 25))

    assert Counter(reply.status_code for reply in replies) == {200: 1, 409: 49}
    assert sum(VALUE in reply.text for reply in replies) == 1
    files = [path.read_bytes() for path in fleet.site.settings.home.iterdir()]
    for secret in (VALUE, handle):
        assert secret not in fleet.site.dump()
        assert not any(secret.encode() in content for content in files)


def test_the_key_is_rotated_under_a_running_service(fleet):
    key_file = fleet.site.settings.home / "encryption.key"
    old, signer = key_file.read_text(), fleet.boss.call(GET_APPROVAL_KEY)
    command("secret", "set", "other", "--team", "crew", input="second\n")

    assert command_json("secret", "rotate-key") == {"encrypted_anew": 3, "old_keys": 1}
    # As if a call that started before the rotation had committed after it.
    fleet.site.beside(encryption_key=old).operator.call(api.PUT_SECRET, **DB, value="late")
    assert command_json("secret", "rotate-key", "--retire") == {"encrypted_anew": 1, "old_keys": 1}
    assert command_json("secret", "rotate-key", "--retire") == {"encrypted_anew": 0, "old_keys": 0}

    assert (redeem(fleet.agents["ada"]), fleet.boss.call(GET_APPROVAL_KEY)) == ("late", signer)
    assert old not in key_file.read_text()
    with pytest.raises(Unavailable, match="encryption key"):
        redeem(fleet.site.beside(encryption_key=old).agent("ada"))


def test_a_key_from_the_environment_is_rotated_by_naming_both(fleet):
    old, new = (
        (fleet.site.settings.home / "encryption.key").read_text(),
        Fernet.generate_key().decode(),
    )

    fleet.site.beside(encryption_key=f"{new},{old}").operator.call(api.ROTATE_KEY)

    assert redeem(fleet.site.beside(encryption_key=new).agent("ada")) == VALUE
