import json
from unittest.mock import ANY

import httpx2
import pytest

from sync_hermes.api.operation import MCP_PATH
from sync_hermes.surfaces.http.addresses import Addresses
from tests.support.samples import CAUTIOUS, rows_of
from tests.support.site import call_tool, over_mcp

pytestmark = pytest.mark.slow

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.fixture
def key(sqlite_site):
    sqlite_site.record(rows_of("member", CAUTIOUS))
    return sqlite_site.key("member")


def post(url, key, message=PING, **headers):
    sent = {"Authorization": f"Bearer {key}", "Accept": "application/json, text/event-stream"}
    return httpx2.post(url + MCP_PATH, json=message, headers=sent | headers)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_reads_a_profile_and_sends_a_thumb(sqlite_site, key, mode):
    async def converse(client):
        tools = (await client.list_tools()).tools
        profile = await client.call_tool("sync_get_profile", {"situation": None})
        recent = await client.call_tool("sync_get_recent_decisions", {"limit": 2})
        thumb = {"read_id": profile.structured_content["read_id"], "useful": True}
        return tools, profile, recent, await client.call_tool("sync_submit_feedback", thumb)

    tools, profile, recent, thumb = over_mcp(sqlite_site.url, key, converse, mode)

    assert {tool.name: list(tool.input_schema["properties"]) for tool in tools} == {
        "sync_get_profile": ["situation"],
        "sync_get_recent_decisions": ["limit"],
        "sync_submit_feedback": ["read_id", "useful", "comment"],
        "sync_file_draft": ["question", "options", "choice", "rationale"],
        "sync_start_reading": ["kind", "most_characters", "fewest_new"],
        "sync_submit_reading": ["id", "answer"],
        "sync_get_forecast": ["question", "options", "context", "scenario", "team"],
        "sync_get_agent_lift_for_user": ["predictor"],
        "sync_get_team_alignment": ["team", "category", "quarter", "limit"],
        "sync_get_voice_equity": ["team", "category", "quarter", "limit"],
        "sync_get_fault_lines": ["team", "category", "quarter", "limit"],
        "sync_find_relevant_voices": ["team", "question", "limit"],
        "sync_get_trust_recommendation": ["team", "category", "question", "limit"],
        "sync_query_decision_history": ANY,
        "sync_list_skills": ["limit", "offset"],
        "sync_get_skill": ["name", "version"],
        "sync_put_skill": ANY,
        "sync_suggest_skill_update": ["name", "dry_run"],
        "sync_get_waiting": ["limit", "offset"],
        "sync_dismiss_waiting": ["ids"],
    }
    read = profile.structured_content
    assert read == sqlite_site.http(key).get("/profile").json() | {"read_id": read["read_id"]}
    assert json.loads(profile.content[0].text)["context_block"] == read["context_block"]
    assert [d["rationale"] for d in recent.structured_content["decisions"]] == CAUTIOUS[:-3:-1]
    assert thumb.structured_content["read_id"] == read["read_id"]
    assert sqlite_site.audit(operation="submit_feedback")[0].surface == "mcp"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_any_words_arrive_whole_as_text_and_as_structure(sqlite_site, mode):
    words = 'Trop risqué: "\\n" {"a":0} 风险 🙂 ' * 500 + "."
    sqlite_site.record(rows_of("member", [words]))

    async def converse(client):
        return await client.call_tool("sync_get_recent_decisions", {})

    result = over_mcp(sqlite_site.url, sqlite_site.key("member"), converse, mode)

    assert result.structured_content["decisions"][0]["rationale"] == words
    assert json.loads(result.content[0].text) == result.structured_content


def test_the_dotted_name_is_accepted(sqlite_site, key):
    assert (
        call_tool(sqlite_site.url, key, "sync.get_profile").structured_content["person"] == "member"
    )


def test_having_no_choices_is_an_ordinary_result_and_a_refusal_is_an_error(sqlite_site):
    sqlite_site.member("newcomer")
    key = sqlite_site.key("newcomer")

    empty = call_tool(sqlite_site.url, key, "sync_get_profile")
    refused = call_tool(sqlite_site.url, key, "sync_get_recent_decisions", {"limit": -1})

    assert (empty.is_error, empty.structured_content["choices_count"]) == (False, 0)
    assert (refused.is_error, "limit" in refused.content[0].text) == (True, True)


def test_an_operation_that_is_no_tool_cannot_be_called_as_one(sqlite_site, key):
    message = {**PING, "method": "tools/call", "params": {"name": "sync_create_key"}}

    error = post(sqlite_site.url, sqlite_site.key("member", human=True), message).json()["error"]

    assert (error["code"], "sync_get_profile" in error["message"]) == (-32602, True)
    assert sqlite_site.audit(outcome="forbidden")[0].operation == "create_key"


def test_even_the_handshake_needs_a_key_and_counts_against_its_limit(sqlite_site, key):
    url = sqlite_site.beside(rate_limit=1).url

    statuses = [post(url, sent).status_code for sent in ("wrong", key, key)]

    assert statuses == [401, 200, 429]


def test_behind_a_proxy_it_answers_to_its_public_url_and_to_no_other_name(sqlite_site, key):
    proxied = sqlite_site.serve(Addresses(public_url="https://sync.example.com"))
    public = {"Host": "sync.example.com"}

    unconfigured = post(sqlite_site.url, key, **public)

    assert (unconfigured.status_code, "--public-url" in unconfigured.text) == (421, True)
    assert not call_tool(proxied, key, "sync_get_profile", headers=public).is_error
    assert post(proxied, key, Host="rebound.example.net").status_code == 421
    assert post(proxied, key, **public, Origin="https://sync.example.com").status_code == 200
    assert post(proxied, key, **public, Origin="https://other.example.net").status_code == 403


def test_listening_on_every_network_it_answers_to_any_name(sqlite_site, key):
    # Only the configuration says so. The test's socket is on loopback.
    url = sqlite_site.serve(Addresses(host="0.0.0.0"))

    assert post(url, key, Host="office-box:8420").status_code == 200


def test_the_list_of_tools_is_the_keys_own_and_no_shared_cache_may_keep_it(sqlite_site, key):
    async def converse(client):
        return await client.list_tools()

    listed = over_mcp(sqlite_site.url, key, converse, "auto")

    assert "cache_scope" in listed.model_fields_set
    assert listed.cache_scope == "private"
