import csv
import io
from datetime import timedelta

import pytest

from sync_hermes.api import audit
from sync_hermes.core.errors import Invalid
from tests.support.samples import row


def rows_in(content):
    return list(csv.DictReader(io.StringIO(content)))


def test_days_are_whole_and_in_utc(site):
    site.clock.stop()
    day = site.clock() + timedelta(days=2)
    midnight = day.replace(hour=0, minute=0, second=0, microsecond=0)
    site.record([row()])
    reads = []
    for seconds in (-0.001, 0, 86_399.999, 86_400):
        site.clock.advance((midnight - site.clock()).total_seconds() + seconds)
        reads.insert(0, site.profile("member").read_id)

    def found(**days):
        return [entry.id for entry in site.audit(operation="get_profile", **days)]

    assert (found(since=day.date()), found(until=day.date())) == (reads[:3], reads[1:])
    with pytest.raises(Invalid, match="since is after until"):
        found(since="2025-03-02", until="2025-03-01")


def test_about_me_leaves_out_what_one_did_to_others(site):
    admin = site.member("admin", "admin")
    admin.post("/team/crew/members", json={"person": "other"})
    site.profile("admin"), site.profile("other")

    entries = admin.get("/audit", params={"about_me": True}).json()["entries"]

    assert {entry["target"] for entry in entries} == {"admin"}
    assert (entries[0]["caller"], entries[0]["operation"]) == ("operator", "get_profile")
    with pytest.raises(Invalid, match="operator"):
        site.audit(about_me=True)


def test_an_export_holds_what_the_list_shows_and_no_formula(site, monkeypatch):
    member = site.member("=1+1;@x")
    site.member("other").get("/profile")
    member.get("/profile")

    listed = member.get("/audit").json()["entries"]
    exported = member.get("/audit-export").json()

    newest, *rows = rows_in(exported["content"])
    assert (newest["operation"], newest["caller"]) == ("list_audit", "'=1+1;'@x")
    assert [one["id"] for one in rows] == [entry["id"] for entry in listed]
    assert (exported["entries"], exported["truncated"]) == (len(listed) + 1, False)

    for most, truncated in ((2, False), (1, True)):
        monkeypatch.setattr(audit, "MOST_EXPORTED", most)
        cut = site.operator.call(audit.EXPORT_AUDIT, operation="get_profile")
        assert (len(rows_in(cut.content)), cut.entries, cut.truncated) == (most, most, truncated)
