"""Push notifications, on loopback and with a stub resolver only."""

import hashlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import jwt
import pytest

from sync_hermes.core.errors import Invalid
from sync_hermes.core.settings import Settings
from sync_hermes.teams.a2a_tasks.push.destination import addresses_of
from tests.support.a2a import eventually, state_of
from tests.support.meetings import MEETING

pytestmark = pytest.mark.slow

INVALID_PARAMS = -32602
UNSURE = "Mark the pricing decision as good."


@pytest.fixture
def receiver():
    """A webhook receiver that answers with each of its `statuses`, and then with 200."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(server.statuses.pop(0) if server.statuses else 200)
            self.send_header("Location", "/moved")
            self.end_headers()
            server.got.append((self.headers, body))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.statuses = [], []
        server.url = f"http://hooks.test:{server.server_port}/done"
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def resolver(monkeypatch):
    """Resolves `hooks.test` to each of `answers` in turn, and then always to the last."""
    real, answers = socket.getaddrinfo, [["127.0.0.1"]]

    def resolve(host, port, *rest, **named):
        if host not in ("hooks.test", b"hooks.test"):
            return real(host, port, *rest, **named)
        found = answers.pop(0) if len(answers) > 1 else answers[0]
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (one, port or 0)) for one in found]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return answers


@pytest.fixture
def allowing(any_settings, crew_with, monkeypatch):
    monkeypatch.setenv("SYNC_PUSH_NETWORKS", "127.0.0.1")
    return crew_with(Settings.from_environment())


def watched(crew, url):
    admin = crew.agent("admin")
    return admin, admin.send(UNSURE, configuration={"taskPushNotificationConfig": {"url": url}})


def deliveries(crew):
    """Waits for all deliveries to end, and returns the state and attempts of each."""

    def ended():
        rows = crew.site.sql("SELECT state, attempt FROM tasks WHERE job = 'deliver_push'")
        return all(state in ("completed", "failed") for state, _ in rows) and rows

    return eventually(ended)


def test_the_end_of_a_capture_is_pushed_with_a_signature_that_holds(allowing, receiver):
    login = {"scheme": "Bearer", "credentials": "made-up-login"}
    hook = {"url": receiver.url, "token": "mine", "authentication": login}
    call = {"data": {"skill": "capture_decision", "args": {"transcript": MEETING}}}

    task = allowing.agent("admin").send(
        call, configuration={"returnImmediately": True, "taskPushNotificationConfig": hook}
    )
    headers, body = eventually(lambda: [got for got in receiver.got if b"artifacts" in got[1]])[0]

    pushed = json.loads(body)["task"]
    assert (pushed["id"], state_of(pushed)) == (task["id"], "completed")
    assert (headers["Authorization"], headers["X-A2A-Notification-Token"]) == (
        "Bearer made-up-login",
        "mine",
    )
    [key] = httpx2.get(f"{allowing.url}/.well-known/jwks.json").json()["keys"]
    claims = jwt.decode(headers["X-Sync-Signature"], jwt.PyJWK(key), audience=receiver.url)
    assert claims["sha256"] == hashlib.sha256(body).hexdigest()
    assert "made-up-login" not in allowing.site.dump()


@pytest.mark.parametrize(
    ("statuses", "ending"),
    [([503], ("completed", 2)), ([410], ("failed", 1)), ([307], ("failed", 1))],
)
def test_a_fault_is_retried_and_a_refusal_or_redirect_is_not(allowing, receiver, statuses, ending):
    receiver.statuses = list(statuses)

    watched(allowing, receiver.url)

    assert deliveries(allowing) == [ending]
    assert len(receiver.got) == ending[1]


def test_a_name_that_leads_to_a_private_address_gets_nothing(crew, receiver):
    watched(crew, receiver.url)

    assert deliveries(crew) == [("failed", 1)]
    assert receiver.got == []


def test_the_address_that_was_checked_is_the_one_connected_to(allowing, receiver, resolver):
    resolver[:] = [["127.0.0.1"], ["127.0.0.2"]]

    watched(allowing, receiver.url)

    assert deliveries(allowing) == [("completed", 1)]
    assert receiver.got[0][0]["Host"] == f"hooks.test:{receiver.server_port}"


@pytest.mark.parametrize(
    "address",
    [
        "10.1.2.3",
        "169.254.0.9",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "fd00::1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
)
def test_one_private_address_among_public_ones_refuses_the_name(resolver, address):
    """This test opens no connection."""
    url = httpx2.URL("https://hooks.test/")
    resolver[:] = [["192.0.43.10"], ["192.0.43.10", address]]

    assert addresses_of(url, ()) == ["192.0.43.10"]
    with pytest.raises(Invalid, match="private"):
        addresses_of(url, ())


def test_a_plainly_private_or_malformed_webhook_is_refused_before_any_work(crew):
    urls = ("http://127.0.0.1:9/", "http://localhost:9/", "http://[::1]:9/", "file:///x", "http://")

    assert {watched(crew, url)[1] for url in urls} == {INVALID_PARAMS}
    assert crew.agent("admin").call("ListTasks")["tasks"] == []


def test_webhooks_are_set_read_listed_and_deleted(allowing, receiver):
    admin = allowing.agent("admin")
    task = admin.send(UNSURE)
    which = {"taskId": task["id"], "id": "first"}

    made = admin.call("CreateTaskPushNotificationConfig", **which, url=receiver.url)

    assert (
        made
        == admin.call("GetTaskPushNotificationConfig", **which)
        == which | {"url": receiver.url}
    )
    assert admin.call("ListTaskPushNotificationConfigs", taskId=task["id"])["configs"] == [made]
    eventually(lambda: receiver.got)
    admin.call("DeleteTaskPushNotificationConfig", **which)
    admin.call("CancelTask", id=task["id"])
    allowing.site.service.jobs.run_due()
    assert admin.call("ListTaskPushNotificationConfigs", taskId=task["id"]) == {}
    assert deliveries(allowing) == [("completed", 1)]


def test_a_webhook_that_was_set_in_the_older_dialect_is_told_in_it(allowing, receiver):
    parts = [{"kind": "text", "text": UNSURE}]
    params = {
        "message": {"kind": "message", "messageId": "m", "role": "user", "parts": parts},
        "configuration": {"blocking": True, "pushNotificationConfig": {"url": receiver.url}},
    }
    sent = {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": params}
    key = {"Authorization": f"Bearer {allowing.site.key('admin')}"}

    task = httpx2.post(allowing.url, json=sent, headers=key, timeout=30).json()["result"]
    headers, body = eventually(lambda: receiver.got)[0]

    pushed = json.loads(body)
    assert (pushed["kind"], pushed["id"], pushed["status"]) == ("task", task["id"], task["status"])
    assert headers["Content-Type"] == "application/json"
