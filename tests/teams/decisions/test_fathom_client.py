import base64
import hmac
import json
from datetime import UTC, date, datetime, timedelta
from email.utils import format_datetime

import pytest

from sync_hermes.core.errors import Invalid, NotFound, TooLarge, Unavailable
from sync_hermes.teams.decisions.fathom import client as client_module
from sync_hermes.teams.decisions.fathom.client import Fathom, Recording, recording_of
from sync_hermes.teams.decisions.fathom.links import link_of
from sync_hermes.teams.decisions.fathom.webhooks import check_secret, is_signed
from tests.support.fathom import fathom_stand_in

SAID = [("Ana", "ana@example.com", "We ship on Friday."), ("Zoë", None, "Agreed.")]

# The example that Standard Webhooks publishes. In two parts, so that no scanner takes it for real.
SECRET = "whsec_" + "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"
BODY = b'{"test": 2432232314}'
SIGNATURE = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
SENT = datetime.fromtimestamp(1614265330, UTC)
HEADERS = {
    "webhook-id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
    "webhook-timestamp": "1614265330",
    "webhook-signature": SIGNATURE,
}


@pytest.fixture
def fathom():
    with fathom_stand_in() as stand_in:
        yield stand_in


@pytest.fixture
def waits():
    return []


@pytest.fixture
def client(fathom, waits):
    with Fathom(fathom.key, fathom.api, waits.append) as opened:
        yield opened


def test_pages_give_each_meeting_since_a_day_once(fathom, client):
    for day in range(1, 26):
        fathom.add(f"Day {day}", SAID, f"2026-03-{day:02}T10:00:00Z")
    first, cursor = client.page(since=date(2026, 3, 9))
    second, end = client.page(cursor, date(2026, 3, 9))
    assert (len(first), end) == (10, None)
    assert [one.held_on.day for one in first + second] == list(range(25, 8, -1))


def test_a_listed_meeting_leads_to_its_transcript(fathom, client):
    meeting = fathom.add("Planning", SAID)
    [found], _ = client.page()
    links = (meeting["url"], meeting["share_url"])
    assert found == Recording(meeting["recording_id"], "Planning", date(2026, 3, 2), links, None)
    assert client.transcript(found.id) == meeting["transcript"]
    with pytest.raises(NotFound):
        client.transcript(int(meeting["url"].rpartition("/")[2]))


def test_waits_as_told_and_backs_off_when_not_told(fathom, client, waits):
    fathom.throttle(1, 7)
    fathom.answer(503)
    fathom.throttle(1, "-5")
    fathom.throttle(1, format_datetime(datetime.now(UTC) + timedelta(seconds=60), usegmt=True))
    fathom.throttle(1, "Mon, 02 Mar 2020 10:00:00 GMT")
    assert client.page() == ([], None)
    assert waits == [7, 4, 8, pytest.approx(55, abs=5), 1]


@pytest.mark.parametrize(
    ("retry_after", "expected"),
    [(0, [0] * 5), (60, [60, 60]), (3600, []), ("inf", []), ("nan", [2, 4, 8, 16, 32])],
)
def test_waiting_is_bounded(fathom, client, waits, retry_after, expected):
    fathom.throttle(20, retry_after)
    with pytest.raises(Unavailable, match="429"):
        client.page()
    assert waits == expected
    assert len(fathom.requests) == len(expected) + 1


def test_a_wrong_key_is_not_retried(fathom):
    with Fathom("wrong", fathom.api) as client, pytest.raises(Invalid, match="fathom connect"):
        client.page()
    assert fathom.requests == ["/meetings"]


@pytest.mark.parametrize("key", ["", " ", "clé", "two\nlines"])
def test_a_key_that_no_header_can_carry_is_refused(fathom, key):
    with pytest.raises(Invalid, match="Copy it again"):
        Fathom(key, fathom.api)


@pytest.mark.parametrize(
    ("status", "kind"), [(200, Unavailable), (400, Unavailable), (403, Invalid), (404, NotFound)]
)
def test_no_message_repeats_the_reply(fathom, client, status, kind):
    fathom.answer(status, {"error": f"{fathom.key} https://fathom.video/share/token"})
    with pytest.raises(kind) as refusal:
        client.transcript(1)
    assert fathom.key not in str(refusal.value)
    assert "share/" not in str(refusal.value)


def test_neither_a_redirect_nor_a_proxy_gets_the_key(fathom, monkeypatch):
    with fathom_stand_in() as other:
        monkeypatch.setenv("http_proxy", other.api.removesuffix("/external/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        fathom.answer(302, headers={"Location": f"{other.api}/meetings"})
        with Fathom(fathom.key, fathom.api) as client, pytest.raises(Unavailable, match="302"):
            client.page()
    assert other.requests == []


@pytest.mark.parametrize(
    "body",
    [
        b"<html>",
        b"\xff",
        [],
        {},
        {"items": [{"title": "No id"}]},
        {"items": [], "next_cursor": 4},
        {"items": [], "next_cursor": "same"},
    ],
)
def test_an_odd_page_is_not_taken_for_the_last(fathom, client, body):
    fathom.answer(200, body)
    with pytest.raises(Unavailable, match="not as its API describes"):
        client.page("same")


def test_a_reply_that_is_cut_off_is_reported(fathom, client):
    fathom.answer(200, {"transcript": []}, {"Content-Length": 999})
    with pytest.raises(Unavailable, match="No answer"):
        client.transcript(1)


@pytest.mark.parametrize(
    ("limit", "value", "kind"),
    [("_REPLY_BYTES", 50, TooLarge), ("_REPLY_SECONDS", -1, Unavailable)],
)
def test_a_reply_is_bounded(fathom, client, monkeypatch, limit, value, kind):
    meeting = fathom.add("Planning", SAID)
    monkeypatch.setattr(client_module, limit, value)
    with pytest.raises(kind):
        client.transcript(meeting["recording_id"])


def test_odd_fields_of_a_meeting_are_passed_over():
    meeting = {
        "recording_id": "12",
        "title": " ",
        "meeting_title": "Weekly\n\x1b[31msync",
        "recording_start_time": "soon",
        "scheduled_start_time": "2026-03-01T23:00:00Z",
        "created_at": "2026-03-02T01:00:00Z",
        "url": "https://example.com/calls/1",
        "share_url": "https://fathom.video/share/aB?timestamp=4",
        "transcript": [{"text": "Half"}, "of it"],
    }
    links = ("https://fathom.video/share/aB",)
    assert recording_of(meeting) == Recording(12, "Weekly sync", date(2026, 3, 1), links, None)
    assert recording_of({"recording_id": 3, "title": 4}) == Recording(3, None, None, (), None)


@pytest.mark.parametrize("number", [None, True, 1.5, -1, 1 << 63, "", "1/2", [1]])
def test_a_meeting_needs_an_id(number):
    for meeting in (number, {"recording_id": number}):
        with pytest.raises(Invalid, match="recording_id"):
            recording_of(meeting)


@pytest.mark.parametrize(
    ("url", "path"),
    [
        (" HTTPS://Fathom.Video/calls/12/?timestamp=3.5#top\n", "/calls/12"),
        ("http://www.fathom.video/share/Tok_en-1#x", "/share/Tok_en-1"),
        ("fathom.video/share/Tok/", "/share/Tok"),
    ],
)
def test_links_are_made_comparable(url, path):
    assert link_of(url) == f"https://fathom.video{path}"


@pytest.mark.parametrize(
    "url",
    [
        "",
        "https://example.com/share/Tok",
        "https://fathom.video.example.com/share/Tok",
        "https://fathom.video@example.com/share/Tok",
        "https://notfathom.video/share/Tok",
        "https://fathom.video/share/",
        "https://fathom.video/share/Tok/../../home",
        "https://fathom.video/calls/Tok",
        "ftp://fathom.video/share/Tok",
    ],
)
def test_other_links_are_refused_and_not_repeated(url):
    with pytest.raises(Invalid, match=r"Only Fathom links.*paste the transcript") as refusal:
        link_of(url)
    assert "Tok" not in str(refusal.value)


@pytest.mark.parametrize(
    ("seconds", "signed"), [(0, True), (300, True), (-300, True), (301, False), (-301, False)]
)
def test_the_published_example_holds_for_five_minutes(seconds, signed):
    assert is_signed(SECRET, HEADERS, BODY, SENT + timedelta(seconds=seconds)) is signed


def test_one_good_signature_among_several_is_enough():
    headers = {**HEADERS, "webhook-signature": f"v1,AAAA é v1a,AAAA {SIGNATURE}"}
    assert is_signed(SECRET, {name.title(): text for name, text in headers.items()}, BODY, SENT)


@pytest.mark.parametrize("name", HEADERS)
@pytest.mark.parametrize(
    "value", [None, "", "1614265331", "nan", "²", "\ud800", "9" * 5000, "v1,", "v2" + SIGNATURE[2:]]
)
def test_an_odd_header_is_not_signed(name, value):
    headers = {key: text for key, text in {**HEADERS, name: value}.items() if text is not None}
    assert not is_signed(SECRET, headers, BODY, SENT)


def test_another_body_or_secret_is_not_signed(fathom):
    assert not is_signed(SECRET, HEADERS, BODY + b" ", SENT)
    assert not is_signed(fathom.secret, HEADERS, BODY, SENT)


def test_an_empty_secret_signs_nothing():
    content = f"{HEADERS['webhook-id']}.{HEADERS['webhook-timestamp']}.".encode() + BODY
    signature = "v1," + base64.b64encode(hmac.digest(b"", content, "sha256")).decode()
    assert not is_signed("whsec_", {**HEADERS, "webhook-signature": signature}, BODY, SENT)


@pytest.mark.parametrize(
    "secret", ["", "whsec_", "whsec_AAAA", "whsek_" + SECRET[6:], SECRET + "!", SECRET + "é"]
)
def test_a_malformed_secret_is_refused(secret):
    with pytest.raises(Invalid, match="whsec_"):
        check_secret(secret)


@pytest.mark.parametrize("secret", [f" {SECRET}\n", SECRET + "AA==", SECRET + "AA"])
def test_a_secret_may_come_with_or_without_padding(secret):
    check_secret(secret)


@pytest.mark.parametrize("with_transcript", [True, False])
def test_a_delivery_is_signed_and_holds_its_meeting(fathom, with_transcript):
    meeting = fathom.add("Planning", SAID)
    headers, body = fathom.delivery(meeting, with_transcript)
    assert is_signed(fathom.secret, headers, body, datetime.now(UTC))
    expected = meeting["transcript"] if with_transcript else None
    assert recording_of(json.loads(body)).transcript == expected
