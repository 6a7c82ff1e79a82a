import httpx2
import pytest
from starlette.routing import compile_path

from sync_hermes.api.registry import OPERATIONS
from tests.support.samples import row


def test_healthz_needs_no_key_and_no_store(sqlite_site):
    sqlite_site.sql("DROP TABLE audit_log")

    assert httpx2.get(f"{sqlite_site.url}/healthz").status_code == 200


def test_no_route_hides_another():
    routes = [operation.route for operation in OPERATIONS if operation.route]

    for route in routes:
        pattern, _, _ = compile_path(route.path)
        matched = [one for one in routes if one.method == route.method and pattern.match(one.path)]
        assert matched == [route]


def test_the_skills_are_served_without_a_key(sqlite_site):
    def get(path):
        return httpx2.get(sqlite_site.url + path)

    names = [skill["name"] for skill in get("/.well-known/skills/index.json").json()["skills"]]

    assert "sync-profile" in names
    assert "name: sync-profile" in get("/agent-skill/SKILL.md").text
    for name in names:
        assert f"name: {name}" in get(f"/.well-known/skills/{name}/SKILL.md").text
    assert get("/.well-known/skills/unknown/SKILL.md").json()["code"] == "not_found"


@pytest.mark.parametrize(
    ("method", "path", "request_", "status", "cause"),
    [
        ("GET", "/nowhere", {}, 404, "/api/docs"),
        ("PUT", "/profile", {}, 405, "/api/docs"),
        ("GET", "/recent-decisions?limit=0", {}, 422, "limit"),
        ("GET", "/recent-decisions?limt=3", {}, 422, "limt"),
        ("GET", "/profile?situation=%00", {}, 422, "NUL"),
        ("DELETE", f"/choices/{10**30}", {}, 422, "id"),
        ("POST", "/feedback", {"content": b'{"read_id": '}, 422, "not JSON"),
        ("POST", "/feedback", {"content": b'{"read_id": "\\ud800"}'}, 422, "not JSON"),
        ("POST", "/feedback", {"content": b"[" * 1_000}, 422, "recursion limit"),
        ("POST", "/feedback", {"content": b"[" * 100_000}, 413, "JSON values"),
        ("POST", "/feedback", {"json": [1]}, 422, "JSON object"),
        ("POST", "/feedback", {"content": b" " * 1_100_000}, 413, "1 MB"),
        ("POST", "/feedback", {"content": iter([b" " * 600_000] * 2)}, 413, "1 MB"),
        ("POST", "/choices", {"json": {"team": "crew", "choices": []}}, 422, "at least 1"),
        (
            "POST",
            "/choices",
            {"json": {"team": "crew", "choices": [{}] * 10**5}},
            422,
            "Over 1,000",
        ),
        ("POST", "/mcp", {"content": b" " * 8_400_000}, 413, "8 MB"),
    ],
)
def test_a_bad_request_gets_a_problem_that_names_the_cause(
    sqlite_site, method, path, request_, status, cause
):
    response = sqlite_site.member("member").request(method, path, **request_)

    assert response.headers["content-type"] == "application/problem+json"
    assert response.status_code == response.json()["status"] == status
    assert cause in response.json()["detail"]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"decided_at": "03/04/2025"}, "line 2: decided_at"),
        ({"decided_at": "0001-01-01T00:00:00+14:00"}, "between 1900 and 2200"),
        ({"rational": "typo"}, "line 2: rational"),
        ({"rationale": "x" * 20_001}, "20000"),
        ({"scenario": ""}, "a scenario or a question"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_recorded(sqlite_site, cells, cause):
    rows = [row(scenario="good"), row() | cells]

    response = sqlite_site.member("member").post("/choices", json={"team": "crew", "choices": rows})

    assert (response.status_code, cause in response.json()["detail"]) == (422, True)
    assert sqlite_site.profile("member").choices_count == 0
