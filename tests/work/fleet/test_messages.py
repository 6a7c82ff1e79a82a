import pytest

from sync_hermes.api.fleet import messages as api
from sync_hermes.core.errors import Conflict, Invalid, NotFound
from tests.support.work import create


def send(fleet, sender, to, kind="status", text="Hello.", **more):
    return fleet.agents[sender].call(
        api.SEND_MESSAGE, team="crew", to=to, kind=kind, text=text, **more
    )


def inbox(agent, **which):
    return [one.id for one in agent.call(api.LIST_MESSAGES, team="crew", **which).messages]


def test_a_message_waits_for_its_recipient_alone_until_it_is_acknowledged(fleet):
    question = send(fleet, "ada", "bo", "question", idempotency_key="k")
    assert send(fleet, "ada", "bo", "question", idempotency_key="k") == question
    with pytest.raises(Conflict):
        send(fleet, "ada", "cy", "question", idempotency_key="k")
    bo = fleet.site.beside().agent("bo")
    assert (inbox(bo), inbox(fleet.agents["cy"]), inbox(fleet.boss)) == ([question.id], [], [])
    with pytest.raises(NotFound):
        send(fleet, "cy", "ada", "answer", answers=question.id)
    named = {"team": "crew", "ids": [question.id]}
    assert fleet.agents["ada"].call(api.ACKNOWLEDGE_MESSAGES, **named).acknowledged == []

    answer = send(fleet, "bo", "ada", "answer", answers=question.id)
    bo.call(api.ACKNOWLEDGE_MESSAGES, **named)

    assert (inbox(bo), inbox(bo, acknowledged=True)) == ([], [question.id])
    assert inbox(fleet.agents["ada"]) == inbox(bo, sent=True) == [answer.id]


def test_a_message_is_typed_and_bounded_and_has_no_room_for_a_command(fleet, monkeypatch):
    fleet.site.agent("ada", team="other")
    foreign = create(fleet.agents["ada"], team="other").id
    for bad in (
        {"kind": "execute"},
        {"command": "reboot"},
        {"text": "x" * 4_001},
        {"kind": "hand_off"},
        {"kind": "answer"},
        {"kind": "review_request", "task": foreign},
    ):
        with pytest.raises(Invalid):
            send(fleet, "ada", "bo", **bad)
    assert send(fleet, "ada", "bo", text="\x1b[2JClear").text == "Clear"

    monkeypatch.setattr(api, "MOST_UNACKNOWLEDGED", 1)
    with pytest.raises(Conflict, match="yet to acknowledge"):
        send(fleet, "ada", "bo")
    assert send(fleet, "cy", "bo").sender == "cy"
