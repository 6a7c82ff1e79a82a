"""Runs against a mock built from Fathom's documentation, never against the real service."""

from contextlib import nullcontext
from datetime import timedelta

import httpx2
import pytest

from sync_hermes.api.captures import CAPTURE_DECISION, LIST_CAPTURES
from sync_hermes.api.fathom import BACKFILL_FATHOM, CONNECT_FATHOM, DISCONNECT_FATHOM
from sync_hermes.core.errors import Conflict
from tests.support.fathom import fathom_stand_in
from tests.support.meetings import DESIGNER, HOSTING, MEETING, captured, logged
from tests.support.site import command

SAID = [
    (name, "ines@example.com" if name == "Ines Roy" else None, text)
    for name, text in (line.split(": ", 1) for line in MEETING.splitlines())
]


@pytest.fixture
def fathom():
    with fathom_stand_in() as fathom:
        yield fathom


@pytest.fixture
def connected(crew, fathom):
    site = crew.beside(fathom_stand_in=fathom.api)
    made = site.operator.call(
        CONNECT_FATHOM, team="crew", key=fathom.key, webhook_secret=fathom.secret
    )
    site.webhook_path = made.webhook_path
    return site


def add_others(fathom, count, month="04"):
    for n in range(count):
        said = [("Mara Lind", None, f"Hello, this is call {month} {n}.")]
        fathom.add(f"Call {n}", said, created_at=f"2026-{month}-{n + 1:02}T10:00:00Z")


def meetings(site):
    return site.sql("SELECT count(*) FROM meetings")[0][0]


def test_a_link_is_found_by_paging_and_is_never_kept(connected, fathom):
    meeting = fathom.add("Weekly", SAID)
    add_others(fathom, 12)
    fathom.throttle(1, 0)

    capture = captured(connected, url=meeting["share_url"] + "?t=5", decisions=[HOSTING])

    [one] = logged(connected)
    assert (capture.state, one.source, str(one.decided_on)) == ("completed", "Weekly", "2026-03-02")
    assert ("objected", "ines@example.com") in [(p.part, p.person) for p in one.participants]
    assert fathom.requests == ["/meetings"] * 3 + [
        f"/recordings/{meeting['recording_id']}/transcript"
    ]
    secrets = (meeting["share_url"].rpartition("/")[2], fathom.key, fathom.secret)
    assert not any(secret in connected.dump() for secret in secrets)
    assert captured(connected, url=meeting["url"], decisions=[DESIGNER]).duplicate


def test_someone_elses_link_asks_for_a_paste(connected, fathom):
    add_others(fathom, 3)

    capture = captured(connected, url="https://fathom.video/calls/1")

    assert capture.state == "failed"
    assert "copy its transcript" in capture.summary
    connected.operator.call(DISCONNECT_FATHOM, team="crew")
    with pytest.raises(Conflict, match="has no Fathom key"):
        connected.operator.call(CAPTURE_DECISION, team="crew", url="https://fathom.video/calls/1")


def test_a_backfill_takes_each_meeting_since_its_date_once(connected, fathom):
    add_others(fathom, 2, month="01")
    add_others(fathom, 12)
    env = {"SYNC_FATHOM_STAND_IN": fathom.api}

    told = command("fathom", "backfill", "--team", "crew", "--since", "2026-02-01", env=env)
    fathom.add("Weekly", SAID)
    fathom.requests.clear()
    connected.operator.call(BACKFILL_FATHOM, team="crew", since="2026-02-01")
    connected.service.jobs.run_due()

    assert "Fathom lists 12 meetings" in told.stdout
    assert meetings(connected) == 13
    assert sum("transcript" in path for path in fathom.requests) == 1


@pytest.mark.parametrize("with_transcript", [True, False])
def test_a_signed_delivery_is_captured_once(connected, fathom, with_transcript):
    headers, body = fathom.delivery(fathom.add("Weekly", SAID), with_transcript, id="msg_1")
    connected.service.jobs.in_background = nullcontext

    def deliver():
        return httpx2.post(connected.url + connected.webhook_path, headers=headers, content=body)

    statuses = [deliver().status_code, deliver().status_code]
    connected.service.jobs.run_due()
    statuses.append(deliver().status_code)

    [capture] = connected.operator.call(LIST_CAPTURES, team="crew").captures
    assert (statuses, capture.state, meetings(connected)) == ([202] * 3, "completed", 1)
    assert len(fathom.requests) == (not with_transcript)
    assert connected.audit(operation="receive_fathom_webhook")[0].surface == "webhook"


def test_a_delivery_that_is_altered_stale_or_misdirected_is_refused(connected, fathom):
    meeting = fathom.add("Weekly", SAID)
    headers, body = fathom.delivery(meeting)
    stale, _ = fathom.delivery(meeting, at=connected.clock() - timedelta(minutes=6))
    url = connected.url + connected.webhook_path

    replies = [
        httpx2.post(url, headers=headers, content=body + b" "),
        httpx2.post(url, headers=stale, content=body),
        httpx2.post(url, content=body),
        httpx2.post(url + "x", headers=headers, content=body),
    ]

    assert [reply.status_code for reply in replies] == [401] * 4
    assert connected.sql("SELECT * FROM captures") == []
    assert len(connected.audit(outcome="unauthenticated")) == 4


def test_the_stand_in_can_only_be_on_this_machine():
    done = command("team", "list", env={"SYNC_FATHOM_STAND_IN": "https://example.com"}, check=False)

    assert "must be an address on this machine" in done.stderr
