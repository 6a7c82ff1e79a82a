"""A stand-in for Fathom, built from its documentation. It has not been compared with Fathom."""

import base64
import hashlib
import hmac
import json
import re
import secrets
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

BASE = "/external/v1"
PAGE = 10


class FathomStandIn:
    def __init__(self):
        self.api = None
        self.key = secrets.token_urlsafe(24)
        self.secret = "whsec_" + base64.b64encode(secrets.token_bytes(24)).decode()
        self.requests = []  # Paths below the API's address, without their queries.
        self._meetings = []
        self._scripted = []

    def add(self, title, said, created_at="2026-03-02T10:00:00Z"):
        """A meeting in which each (name, address or None, text) was said."""
        number = len(self._meetings) + 1
        people = {name: address for name, address, _ in said if address}
        meeting = {
            "title": title,
            "meeting_title": title,
            "recording_id": 7_000 + number,
            "url": f"https://fathom.video/calls/{410_000 + number}",
            "share_url": f"https://fathom.video/share/{secrets.token_urlsafe(24)}",
            "created_at": created_at,
            "scheduled_start_time": created_at,
            "recording_start_time": created_at,
            "transcript_language": "en",
            "calendar_invitees": [
                {"name": name, "email": address, "is_external": False}
                for name, address in people.items()
            ],
            "transcript": [
                {
                    "speaker": {"display_name": name, "matched_calendar_invitee_email": address},
                    "text": text,
                    "timestamp": f"{turn // 360:02}:{turn // 6 % 60:02}:{turn % 6}0",
                }
                for turn, (name, address, text) in enumerate(said)
            ],
        }
        self._meetings.append(meeting)
        return meeting

    def answer(self, status, body=b"", headers=None):
        """Give this in place of the next answer that is not yet scripted."""
        self._scripted.append((status, body, headers or {}))

    def throttle(self, times, retry_after):
        for _ in range(times):
            self.answer(429, headers={} if retry_after is None else {"Retry-After": retry_after})

    def delivery(self, meeting, with_transcript=True, id=None, at=None):
        """A signed webhook's headers and body. The id is new unless given, as for a retry."""
        id = id or f"msg_{secrets.token_hex(12)}"
        sent = str(int((at or datetime.now(UTC)).timestamp()))
        body = json.dumps(meeting if with_transcript else {**meeting, "transcript": None}).encode()
        key = base64.b64decode(self.secret.removeprefix("whsec_"))
        signed = hmac.new(key, b".".join([id.encode(), sent.encode(), body]), hashlib.sha256)
        return {
            "content-type": "application/json",
            "webhook-id": id,
            "webhook-timestamp": sent,
            "webhook-signature": "v1," + base64.b64encode(signed.digest()).decode(),
        }, body

    def reply_to(self, target, key):
        url = urlsplit(target)
        self.requests.append(url.path.removeprefix(BASE))
        if self._scripted:
            return self._scripted.pop(0)
        if key != self.key:
            return 401, b"", {}
        if url.path == f"{BASE}/meetings":
            return self._page(dict(parse_qsl(url.query)))
        asked = re.fullmatch(rf"{BASE}/recordings/(\d+)/transcript", url.path)
        for meeting in self._meetings:
            if asked and meeting["recording_id"] == int(asked[1]):
                return 200, {"transcript": meeting["transcript"]}, {}
        return 404, b"", {}

    def _page(self, query):
        def place(meeting):
            return datetime.fromisoformat(meeting["created_at"]), meeting["recording_id"]

        def cursor_of(meeting):
            return base64.b64encode(f"after {meeting['recording_id']}".encode()).decode()

        left = sorted(self._meetings, key=place, reverse=True)
        if "cursor" in query:
            cursors = [cursor_of(meeting) for meeting in left]
            if query["cursor"] not in cursors:
                return 400, b"", {}
            left = left[cursors.index(query["cursor"]) + 1 :]
        if "created_after" in query:
            after = datetime.fromisoformat(query["created_after"])
            left = [meeting for meeting in left if place(meeting)[0] > after]
        items = [{**meeting, "transcript": None} for meeting in left[:PAGE]]
        following = cursor_of(items[-1]) if len(left) > PAGE else None
        return 200, {"limit": PAGE, "next_cursor": following, "items": items}, {}


@contextmanager
def fathom_stand_in():
    fathom = FathomStandIn()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, headers = fathom.reply_to(self.path, self.headers["X-Api-Key"])
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
            usual = {"Content-Type": "application/json", "Content-Length": len(body)}
            self.send_response(status)
            for name, value in {**usual, **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        fathom.api = f"http://127.0.0.1:{server.server_port}{BASE}"
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield fathom
        finally:
            server.shutdown()
