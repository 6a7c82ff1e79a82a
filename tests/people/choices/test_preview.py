import pytest

from sync_hermes.core.language.embedder import Embedder
from tests.support.samples import row


def stored(site):
    tables = ("teams", "people", "members", "scenarios", "choices", "tasks")
    return [site.sql(f"SELECT * FROM {table}") for table in tables]


@pytest.mark.parametrize("team", ["crew", "not yet"])
def test_a_preview_says_what_recording_then_does_and_stores_nothing(site, team, monkeypatch):
    site.record([row("same", options="Yes|No"), row("changed")])
    admin = site.member("admin", "admin")
    rows = [row("same"), row("changed", choice="No"), row("new"), row("odd", choice="?"), {}]
    body = {"team": team, "choices": rows, "skip_bad": True}
    before = stored(site)

    with monkeypatch.context() as patched:
        patched.setattr(Embedder, "embed", lambda *_: pytest.fail("a text was read"))
        foreseen = admin.post("/choices/preview", json=body).json()

    assert stored(site) == before
    assert foreseen["added"] == (1 if team == "crew" else 4)
    assert foreseen == admin.post("/choices", json=body).json()


def test_a_preview_is_refused_as_recording_is(sqlite_site):
    sqlite_site.record([row(options="Yes|No")])
    member = sqlite_site.member("member")

    for one, skip_bad in ((row("other"), False), (row(choice="?"), False), (row(choice="?"), True)):
        body = {"team": "crew", "choices": [one], "skip_bad": skip_bad}
        foreseen, done = (member.post(path, json=body) for path in ("/choices/preview", "/choices"))

        assert foreseen.is_client_error
        assert (foreseen.status_code, foreseen.json()) == (done.status_code, done.json())
