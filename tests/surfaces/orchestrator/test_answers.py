"""Questions over A2A, through the orchestrator, MCP and the store."""

import httpx2
import pytest
from a2a import types
from a2a.helpers import new_text_message

from sync_hermes.api.access import ADD_MEMBER, LIST_KEYS, REVOKE_KEY
from sync_hermes.api.decisions import ENTER_DECISION, GET_DECISION
from sync_hermes.api.orchestrators import REGISTER_ORCHESTRATOR
from sync_hermes.api.registry import A2A_SKILLS
from sync_hermes.core.settings import Settings
from sync_hermes.hosts.doctor.service_checks import check_orchestrator
from sync_hermes.surfaces.orchestrator.a2a.middleware import MAX_BODY, MAX_VALUES
from tests.support.a2a import Agent, data_in, message, state_of, text_in, with_official_client
from tests.support.meetings import MEETING
from tests.support.ports import free_port
from tests.support.samples import CAUTIOUS, THRIFTY
from tests.surfaces.orchestrator.conftest import PRICING

pytestmark = pytest.mark.slow

INVALID_PARAMS, CONTENT_TYPE, INTERNAL = -32602, -32005, -32603


def outcome_in(crew):
    return crew.site.operator.call(GET_DECISION, team="crew", id=crew.decision.id).outcome


@pytest.mark.parametrize("binding", ["JSONRPC", "HTTP+JSON"])
@pytest.mark.parametrize("streaming", [False, True])
def test_the_official_client_gets_an_answer(crew, binding, streaming):
    async def ask(client):
        said = new_text_message("What did we decide about pricing?", role=types.Role.ROLE_USER)
        return [one async for one in client.send_message(types.SendMessageRequest(message=said))]

    config = {"streaming": streaming, "supported_protocol_bindings": [binding]}
    [event] = with_official_client(crew.url, crew.site.key("member"), ask, **config)

    text, data = event.message.parts
    assert PRICING in text.text
    assert data.data.struct_value["skill"] == "query_decision_history"
    [entry] = crew.site.audit(operation="query_decision_history")
    assert (entry.caller, entry.target, entry.surface) == ("member", "crew", "orchestrator")


def test_each_example_on_the_card_leads_to_its_skill(crew):
    card = httpx2.get(f"{crew.url}/.well-known/agent-card.json").json()
    admin = crew.agent("admin")
    assert [skill["id"] for skill in card["skills"]] == list(A2A_SKILLS)
    assert len(A2A_SKILLS) == 10

    for skill in card["skills"]:
        example = skill["examples"][0].replace("12", str(crew.decision.id))
        example = example.replace("...", "\nAda: We will ship on Monday.\nBo: Agreed.")
        assert data_in(admin.send(example))["skill"] == skill["id"], example


def test_a_structured_call_gives_what_the_route_gives(crew):
    direct = crew.site.member("member").get("/team/crew/fault-lines").json()

    answer = crew.agent("member").use("get_fault_lines")

    assert data_in(answer) == {"skill": "get_fault_lines", "result": direct}
    assert direct["summary"] in text_in(answer)
    assert direct["fault_lines"][0]["question"] in text_in(answer)


def test_the_older_method_names_answer_too(crew):
    said = {"messageId": "m", "role": "user", "parts": [{"kind": "text", "text": "My profile?"}]}

    reply = crew.agent("member").post("message/send", {"message": said}, **{"A2A-Version": "0.3"})

    assert reply.json()["result"]["parts"][1]["data"]["result"]["person"] == "member"


def test_nobody_gets_what_is_not_theirs(crew):
    outsider, member = crew.agent("outsider"), crew.agent("member")

    refused = [
        outsider.use("query_decision_history", team="crew"),
        outsider.send("What did the crew team decide about pricing?"),
        member.use("get_user_profile", person="teammate"),
        member.send(f"Tag decision {crew.decision.id} as bad."),
    ]

    assert {state_of(task) for task in refused} == {"rejected"}
    assert not [words for words in (PRICING, *CAUTIOUS, *THRIFTY) if words in str(refused)]
    assert text_in(refused[0]) == text_in(
        outsider.use("query_decision_history", team="crow")
    ).replace("crow", "crew")
    assert outcome_in(crew) is None


def test_no_valid_key_is_401_on_every_binding(crew):
    member = crew.agent("member")
    [key] = crew.site.operator.call(LIST_KEYS, person="member").keys
    crew.site.operator.call(REVOKE_KEY, id=key.id)
    asked = {"message": message("Where do we split?")}
    bearer = {"Authorization": f"Bearer {member.key}", "A2A-Version": "1.0"}

    replies = [
        httpx2.post(crew.url, json={}),
        member.post("SendMessage", asked),
        member.post("SendStreamingMessage", asked),
        Agent(crew.url, crew.home.read().service_key).post("ListTasks", {}),
        httpx2.post(f"{crew.url}/message:stream", json=asked, headers=bearer),
        httpx2.get(f"{crew.url}/tasks", headers=bearer),
    ]

    assert {(one.status_code, one.headers["WWW-Authenticate"]) for one in replies} == {
        (401, "Bearer")
    }


def test_a_caller_past_their_rate_is_told_to_wait(crew_with, monkeypatch):
    monkeypatch.setenv("SYNC_RATE_LIMIT", "1")
    crew = crew_with(Settings.from_environment())
    crew.site.clock.stop()
    member = crew.agent("member")

    first, second = (member.post("ListTasks", {}) for _ in range(2))

    assert (first.status_code, second.status_code) == (200, 429)
    assert int(second.headers["Retry-After"]) > 0


def test_off_topic_text_gets_the_list_of_skills(crew):
    answer = crew.agent("member").send("What is the capital of Peru?")

    assert all(skill in text_in(answer) for skill in A2A_SKILLS)


def test_without_a_model_a_compound_question_is_answered_part_by_part(crew):
    answer = crew.agent("member").send("Where do we split, and what did we decide about pricing?")

    used = [one["skill"] for one in data_in(answer)["result"]["answers"]]
    assert used == ["get_fault_lines", "query_decision_history"]
    assert PRICING in text_in(answer)


@pytest.mark.parametrize("by", ["taskId", "contextId"])
def test_it_asks_back_for_the_team_and_takes_a_short_reply(crew, by):
    crew.site.operator.call(ADD_MEMBER, team="others", person="member")
    member = crew.agent("member")

    asked = member.send("What did we decide about pricing?", contextId="made-up")
    done = member.send("crew", **{by: asked["id" if by == "taskId" else by]})

    assert state_of(asked) == "input_required"
    assert (done["id"], state_of(done)) == (asked["id"], "completed")
    assert PRICING in text_in(done)
    assert [said["role"] for said in done["history"]] == ["ROLE_USER", "ROLE_AGENT", "ROLE_USER"]


def test_an_outcome_is_not_tagged_on_a_guess(crew):
    admin = crew.agent("admin")

    asked = admin.send("Mark the pricing decision as good.")

    assert state_of(asked) == "input_required"
    assert f"Decision {crew.decision.id} " in text_in(asked)
    assert outcome_in(crew) is None
    admin.send(str(crew.decision.id), taskId=asked["id"])
    assert (outcome_in(crew).outcome, outcome_in(crew).by) == ("good", "admin")


def test_keys_are_kept_out_of_answers_tasks_and_the_log(crew, caplog):
    pasted = "sk-" + "a1" * 16
    crew.site.operator.call(ENTER_DECISION, team="crew", text=f"Use {pasted} for billing.")
    admin = crew.agent("admin")

    history = admin.use("query_decision_history")
    asked = admin.send(f"Mark the billing decision as good. My key is {admin.key}")
    admin.call("SendMessage", message={"parts": admin.key})

    assert "Use (redacted) for billing." in text_in(history)
    seen = f"{history} {asked} {admin.call('ListTasks')} {caplog.text} {crew.site.dump()}"
    assert pasted not in f"{history} {asked}"
    assert admin.key not in seen


def test_what_cannot_be_read_gets_its_error_code(crew):
    member = crew.agent("member")

    assert member.use("no_such_skill") == INVALID_PARAMS
    assert member.use("get_fault_lines", limit="many") == INVALID_PARAMS
    assert member.send({"data": [1]}) == member.send(" ") == INVALID_PARAMS
    assert member.send("Where do we split?", contextId="x" * 201) == INVALID_PARAMS
    assert member.send({"raw": "AAAA", "mediaType": "image/png"}) == CONTENT_TYPE
    assert member.send("Where do we split?", contextId=member.key) == INVALID_PARAMS
    assert member.send("Where do we split?", messageId="\u0958" * 150) == INVALID_PARAMS
    for sent in (message("x" * MAX_BODY), message("x", metadata={"x": [0] * MAX_VALUES})):
        assert member.post("SendMessage", {"message": sent}).status_code == 413
    for half in (b'"\\ud800"', b"NaN"):
        body = b'{"jsonrpc": "2.0", "method": "ListTasks", "id": %s}' % half
        reply = httpx2.post(
            crew.url, content=body, headers={"Authorization": f"Bearer {member.key}"}
        )
        assert reply.json()["error"]["code"] == -32700


def test_with_the_service_down_the_caller_is_told_so(crew):
    member = crew.agent("member")
    crew.home.write(f"http://127.0.0.1:{free_port()}", crew.home.read().service_key, None)

    reply = Agent(crew.replica(), member.key).post("ListTasks", {}).json()

    assert reply["error"]["code"] == INTERNAL
    assert "no answer from the Sync service" in reply["error"]["message"]


def test_a_question_goes_on_waiting_while_the_caller_asks_something_else(crew):
    crew.site.operator.call(ADD_MEMBER, team="others", person="admin", role="admin")
    admin, context = crew.agent("admin"), {"contextId": "one-conversation"}
    asked = admin.send(f"Capture the decisions in this transcript:\n{MEETING}", **context)

    aside = admin.send("How do I tend to decide?", **context)
    by_id = admin.send("How do I tend to decide?", taskId=asked["id"])
    done = admin.send("crew", **context)

    assert ("status" in aside, data_in(aside)["skill"]) == (False, "get_user_profile")
    assert (state_of(by_id), text_in(by_id)) == ("input_required", text_in(asked))
    assert (done["id"], data_in(done)["skill"]) == (asked["id"], "capture_decision")


def test_a_no_cancels_and_a_member_is_not_asked_what_they_may_not_do(crew):
    admin, unsure = crew.agent("admin"), "Mark the pricing decision as good."

    declined = admin.send("no, never mind", contextId=admin.send(unsure)["contextId"])

    assert state_of(declined) == "canceled"
    assert state_of(crew.agent("member").send(unsure)) == "rejected"


def test_a_key_in_a_transcript_never_reaches_the_log_and_plain_words_do(crew):
    admin = crew.agent("admin")
    said = f"We will use {admin.key} and name the token: Acorn"
    found = [{"text": said, "quote": said}]

    admin.use("capture_decision", transcript=f"Ada: {said}.\nBo: Agreed.", decisions=found)

    assert admin.key not in crew.site.dump()
    history = admin.use("query_decision_history", standing="all")
    assert "We will use (redacted) and name the token: Acorn" in text_in(history)


def test_a_replaced_service_key_is_taken_up_and_a_revoked_one_is_not_the_callers_fault(crew):
    member, old = crew.agent("member"), crew.home.key_id_before()
    new = crew.site.operator.call(REGISTER_ORCHESTRATOR, url=crew.url, replaces=old)

    assert member.call("ListTasks") == INTERNAL
    assert check_orchestrator(crew.url, member.key).status == "failed"
    crew.home.write(crew.site.url, new.key, new.id)
    assert check_orchestrator(crew.url, member.key).status == "ok"


def test_a_capture_with_the_last_call_of_the_minute_still_gets_its_task(crew_with, monkeypatch):
    monkeypatch.setenv("SYNC_RATE_LIMIT", "1")
    admin = crew_with(Settings.from_environment()).agent("admin")

    task = admin.use("capture_decision", wait=False, team="crew", transcript=MEETING)

    assert state_of(task) == "working"
