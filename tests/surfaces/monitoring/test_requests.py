"""Request ids, readiness and metrics, of servers in this process."""

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from sync_hermes.api.operation import MCP_PATH
from sync_hermes.core.errors import Invalid, Unavailable
from sync_hermes.core.settings import MonitoringSettings, Settings
from tests.support.a2a import new_home, orchestrator
from tests.support.processes import wait_for

KEY = "m" * 32


def get(url, key=None):
    return httpx2.get(url, headers={"Authorization": f"Bearer {key}"} if key else {})


def test_a_requests_id_is_its_audit_rows_and_never_the_callers_own(sqlite_site):
    site, member = sqlite_site, sqlite_site.member("member")
    member.headers["X-Request-Id"] = "mine"
    tool = {"name": "sync_get_recent_decisions", "arguments": {}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool}
    accept = {"Accept": "application/json, text/event-stream"}

    responses = [
        member.get("/profile"),
        member.get("/team/absent/voice"),
        site.http("wrong").get("/profile"),
        member.post(site.url + MCP_PATH, json=call, headers=accept),
        member.post(site.url + MCP_PATH, json=call, headers=accept),
    ]

    ids = [response.headers["X-Request-Id"] for response in responses]
    rows = site.sql(
        "SELECT id, outcome FROM audit_log WHERE surface IN ('rest', 'mcp') ORDER BY seq"
    )
    assert rows == list(zip(ids, ["ok", "not_found", "unauthenticated", "ok", "ok"], strict=True))
    assert len(set(ids) - {"mine"}) == 5
    assert "X-Request-Id" not in get(f"{site.url}/healthz").headers
    assert httpx2.head(f"{site.url}/healthz").status_code == 200


def test_the_service_and_its_orchestrator_are_ready_while_the_store_can_be_written(
    sqlite_site, tmp_path
):
    site = sqlite_site

    def both_answer(status):
        return [get(f"{one}/readyz").status_code for one in (site.url, url)] == [status] * 2

    with orchestrator(new_home(site, tmp_path / "orchestrator"), responder=object()) as url:
        assert both_answer(200)
        site.sql(
            "CREATE TRIGGER broken BEFORE INSERT ON rate_windows"
            " BEGIN SELECT RAISE(ABORT, 'for the operator only'); END"
        )
        wait_for(lambda: both_answer(503))
        assert "operator only" not in get(f"{site.url}/readyz").text
        site.sql("DROP TRIGGER broken")
        wait_for(lambda: both_answer(200))


def test_strangers_cannot_make_it_write_for_each_question(sqlite_site):
    with httpx2.Client() as http:
        assert all(http.get(f"{sqlite_site.url}/readyz").is_success for _ in range(50))

    [(writes,)] = sqlite_site.sql("SELECT calls FROM rate_windows WHERE bucket = 'readiness'")
    assert writes < 25


def test_metrics_open_to_their_own_key_and_name_nobody(sqlite_site):
    site = sqlite_site.beside(monitoring=MonitoringSettings(metrics_key=KEY))
    owner = site.member("zanzibar", "owner", team="zanzibar")
    for path in ("/profile", "/profile", "/team/zanzibar/voice", "/zanzibar"):
        owner.get(path)
    owner.request("PURGE", "/profile")
    owner.get(f"{site.url}/join/zanzibar")

    text = get(f"{site.url}/metrics", KEY).text

    samples = [one for family in text_string_to_metric_families(text) for one in family.samples]
    counts = {
        (one.labels["method"], one.labels["route"], one.labels["status"]): one.value
        for one in samples
        if one.name == "sync_http_requests_total"
    }
    assert counts["GET", "/api/agent/v1/profile", "200"] == 2
    assert counts["GET", "/api/agent/v1/team/{team}/voice", "200"] == 1
    assert counts["GET", "other", "404"] == counts["other", "/api/agent/v1/profile", "405"] == 1
    assert [one.value for one in samples if one.name == "sync_ready"] == [1]
    assert "zanzibar" not in text
    for key in (None, KEY[1:], site.key("zanzibar", human=True)):
        assert get(f"{site.url}/metrics", key).status_code == 401
    assert get(f"{sqlite_site.url}/metrics", KEY).status_code == 404


def test_what_the_operator_is_told_of_a_refused_value_does_not_quote_it(site):
    on_postgresql = site.settings.database_url
    with pytest.raises(Unavailable) as refusal:
        site.sql("SELECT 'zanzibar'::int" if on_postgresql else "SELECT json('zanzibar')")

    [note] = refusal.value.__notes__
    assert "zanzibar" not in note


@pytest.mark.parametrize(
    ("name", "value"),
    [("SYNC_LOG_LEVEL", "loud"), ("SYNC_METRICS_KEY", "short"), ("SYNC_DRAIN_SECONDS", "301")],
)
def test_a_bad_setting_is_named(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(Invalid, match=name):
        Settings.from_environment()
