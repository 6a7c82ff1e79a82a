"""The draft workflows: what each asks for, and the shape of its draft."""

from typing import NamedTuple

from sync_hermes.standalone.contracts.shapes import Shape, fields, list_of, one_of, text


class Workflow(NamedTuple):
    asks: str
    example: dict[str, object]
    shape: Shape


_EVIDENCE = list_of(text(500), 1, 20)
_WHO_AND_WHEN = {
    "owner": text(200),
    "due": text(10, r"\d{4}-\d\d-\d\d", "a date such as 2026-03-15"),
}

WORKFLOWS = {
    "call-summary": Workflow(
        "Summarize the call. List each decision that was made, and each thing that someone took "
        "on. Give an owner or a due date only where one was said, else null. Evidence is where it "
        "was said: line numbers of the payload, such as L12, or the id of a message or event.",
        {
            "summary": "...",
            "decisions": [{"text": "...", "owner": None, "due": None, "evidence": ["L12"]}],
        },
        fields(
            {
                "summary": text(10_000),
                "decisions": list_of(
                    fields({"text": text(), "evidence": _EVIDENCE}, _WHO_AND_WHEN), most=200
                ),
            }
        ),
    ),
    "ticket-triage": Workflow(
        "Triage each ticket. Give its category, a priority of urgent, high, normal or low, your "
        "rationale, and propose an owner (null if you cannot tell) and a reply in your own words.",
        {
            "tickets": [
                {
                    "id": "...",
                    "category": "...",
                    "priority": "normal",
                    "rationale": "...",
                    "proposed_owner": None,
                    "proposed_reply": "...",
                }
            ]
        },
        fields(
            {
                "tickets": list_of(
                    fields(
                        {
                            "id": text(500),
                            "category": text(200),
                            "priority": one_of("urgent", "high", "normal", "low"),
                            "rationale": text(),
                            "proposed_reply": text(10_000),
                        },
                        {"proposed_owner": text(200)},
                    ),
                    most=500,
                )
            }
        ),
    ),
}
