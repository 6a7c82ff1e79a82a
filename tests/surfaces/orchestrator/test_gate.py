"""What a service key changes at the service."""

import pytest

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.operation import SERVICE_KEY_HEADER
from sync_hermes.api.orchestrators import REGISTER_ORCHESTRATOR, REVOKE_ORCHESTRATOR
from sync_hermes.api.visibility import SET_VIEW_ACCESS
from tests.support.samples import row
from tests.support.site import call_tool, over_mcp

ADDRESS = "https://ask.example.com"


@pytest.fixture
def issued(site):
    site.record([row()])
    return site.operator.call(REGISTER_ORCHESTRATOR, url=ADDRESS)


def test_a_service_key_alone_reads_nothing(site, issued):
    beside = {SERVICE_KEY_HEADER: issued.key}

    assert site.http(issued.key).get("/profile").status_code == 401
    assert site.http(issued.key).get("/profile", headers=beside).status_code == 401
    assert site.http().get("/team/crew/voice", headers=beside).status_code == 401


def test_an_agent_is_told_where_to_go_until_the_last_orchestrator_is_revoked(site, issued):
    key = site.key("member")
    agent, person = site.http(key), site.member("member")

    refused = agent.get("/team/crew/decisions")
    over = call_tool(site.url, key, "sync_query_decision_history", {"team": "crew"})
    listed = {tool.name for tool in over_mcp(site.url, key, lambda c: c.list_tools()).tools}

    assert (refused.status_code, over.is_error) == (403, True)
    assert ADDRESS in refused.json()["detail"]
    assert ADDRESS in over.content[0].text
    assert "sync_get_profile" in listed
    assert not {"sync_query_decision_history", "sync_get_reach"} & listed
    assert agent.get("/profile").is_success
    assert person.get("/team/crew/decisions").is_success

    site.operator.call(REVOKE_ORCHESTRATOR, id=issued.id)
    assert agent.get("/team/crew/decisions").is_success


def test_closed_views_stay_open_to_the_orchestrator_and_its_calls_are_marked(site, issued):
    site.operator.call(SET_VIEW_ACCESS, team="crew", closed=True)
    agent = site.http(site.key("member"))

    assert agent.get("/team/crew/voice").status_code == 403
    assert agent.get("/team/crew/voice", headers={SERVICE_KEY_HEADER: issued.key}).is_success
    assert [
        (one.caller, one.target, one.surface, one.service_key_id, one.outcome)
        for one in site.audit(operation="get_voice_equity")
    ] == [
        ("member", "crew", "orchestrator", issued.id, "ok"),
        ("member", "crew", "rest", None, "forbidden"),
    ]


def test_a_wrong_replaced_or_foreign_service_key_refuses_the_call(site, issued):
    elsewhere = site.beside(tenant="other")
    elsewhere.operator.call(ADD_MEMBER, team="theirs", person="stranger")
    foreign = elsewhere.operator.call(REGISTER_ORCHESTRATOR, url=ADDRESS, replaces=issued.id)
    agent = site.http(site.key("member"))

    def status_beside(key):
        return agent.get("/profile", headers={SERVICE_KEY_HEADER: key}).status_code

    assert status_beside(issued.key) == 200  # Another tenant could not revoke it.
    site.operator.call(REGISTER_ORCHESTRATOR, url=ADDRESS, replaces=issued.id)
    assert {status_beside(key) for key in (issued.key, foreign.key, site.key("member"), "")} == {
        401
    }
