"""What the A2A specification asks for, where the SDK alone would do otherwise."""

import httpx2
from a2a import types
from a2a.compat.v0_3.types import AgentCard as OlderCard
from google.protobuf.json_format import ParseDict

from sync_hermes.core.errors import Forbidden
from sync_hermes.surfaces.orchestrator.a2a.application import CARD_PATH
from tests.support.a2a import Agent, message

UNSUPPORTED, WRONG_VERSION = -32004, -32009
CURRENT, OLDER = {"A2A-Version": "1.0"}, {"A2A-Version": "0.3"}
OLDER_MESSAGE = {"messageId": "m", "role": "user", "parts": [{"kind": "text", "text": "Hello."}]}


class Forbidding:
    async def respond(self, *_):
        raise Forbidden("This takes the role admin.")


def get(agent, path, **headers):
    bearer = {"Authorization": f"Bearer {agent.key}"}
    return httpx2.get(agent.url + path, headers=bearer | CURRENT | headers)


def refusal_in(reply):
    error = reply.json()["error"]
    assert (error["code"], bool(error["message"])) == (reply.status_code, True)
    return reply.status_code, error["status"]


def test_each_version_gets_a_card_that_it_can_read(crew):
    url = crew.url + CARD_PATH
    current, unnamed = httpx2.get(url, headers=CURRENT), httpx2.get(url)
    cached = {"If-None-Match": f"W/{current.headers['ETag']}"}

    strictly_read = ParseDict(current.json(), types.AgentCard())

    assert strictly_read.supported_interfaces[0].url == crew.url
    assert OlderCard.model_validate(unnamed.json()).url == crew.url
    assert unnamed.json()["supportedInterfaces"] == current.json()["supportedInterfaces"]
    assert current.headers["Vary"] == "A2A-Version"
    assert httpx2.get(url, headers=CURRENT | cached).status_code == 304
    assert httpx2.get(url, headers=cached).status_code == 200


def test_a_version_is_matched_by_major_and_minor(crew):
    member = crew.agent("member")
    patched, later = {"A2A-Version": "1.0.3"}, {"A2A-Version": "1.1"}

    assert member.post("ListTasks", {}, **patched).json()["result"]["tasks"] == []
    assert member.post("ListTasks", {}, **later).json()["error"]["code"] == WRONG_VERSION
    [detail] = get(member, "/tasks", **later).json()["error"]["details"]
    assert detail["reason"] == "VERSION_NOT_SUPPORTED"


def test_a2as_own_media_type_is_for_callers_that_name_it(crew):
    member, own = crew.agent("member"), "application/a2a+json"

    for path in ("/tasks", "/tasks/absent"):
        assert get(member, path).headers["Content-Type"] == "application/json"
        assert get(member, path, Accept=own).headers["Content-Type"] == own


def test_a_wrong_key_is_refused_in_a2as_form_also_by_older_streams(crew):
    stranger = Agent(crew.url, "wrong")

    replies = [
        httpx2.get(f"{crew.url}/tasks"),
        get(stranger, "/tasks"),
        stranger.post("GetExtendedAgentCard", {}),
        stranger.post("message/stream", {"message": OLDER_MESSAGE}, **OLDER),
        stranger.post("tasks/resubscribe", {"id": "absent"}, **OLDER),
    ]

    assert {refusal_in(reply) for reply in replies} == {(401, "UNAUTHENTICATED")}
    member = crew.agent("member")
    assert member.call("GetExtendedAgentCard") == UNSUPPORTED
    assert '"result"' in member.post("message/stream", {"message": OLDER_MESSAGE}, **OLDER).text


def test_a_missing_permission_is_no_internal_error(crew):
    member = crew.agent("member", crew.replica(Forbidding()))

    reply = member.post("SendMessage", {"message": message("Hello.")})

    assert refusal_in(reply) == (403, "PERMISSION_DENIED")
