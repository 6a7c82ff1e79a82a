"""A made-up person who signs nothing long, and a scripted reader, which proves plumbing only."""

import json

from sync_hermes.api.principles import LIST_PRINCIPLES, REVIEW_PRINCIPLES
from sync_hermes.api.readings import START_READING, SUBMIT_READING
from tests.support.samples import row

RULE = "Keeps every contract to a year or less, whatever the discount."


def decision(scenario, question, options, rationale, day, person="member"):
    """They chose the first of the options."""
    columns = {"question": question, "options": options, "rationale": rationale}
    return row(person, scenario, options.partition("|")[0], decided_at=day, **columns)


LEASE = decision(
    "lease",
    "The landlord offers 15% off the office rent for a five-year lease",
    "One year|Five years",
    "Who knows where we are in 2030. Not tying myself down for a discount.",
    "2025-02-03",
)
PHONES = decision(
    "phones",
    "Which contract for the staff phones?",
    "Monthly|36 months",
    "I want to be able to walk away",
    "2025-03-10",
)
COPIER = decision(
    "copier",
    "Renew the photocopier rental?",
    "12 months|48 months",
    "got burned by the last long one, never again",
    "2025-04-21",
)
PAINT = decision("paint", "Colour of the corridor", "Green|Cream", "looked ok", "2025-05-05")
HISTORY = [LEASE, PHONES, COPIER, PAINT]
QUOTES = ["Not tying myself down", "able to walk away", "burned by the last long one"]


def later(number, choice="Three years", rationale="the price was too good this time"):
    options = f"{choice}|Something else"
    return decision(
        f"later{number}", f"Contract {number}?", options, rationale, f"2025-08-0{number}"
    )


def lines_of(text):
    return [json.loads(line) for line in text.splitlines() if line.startswith("{")]


def proposing(text, rule=RULE, quotes=QUOTES):
    """The answer of a reader that finds `rule` in a task's text."""
    evidence = [
        {"decision": line["decision"], "quote": quote}
        for line in lines_of(text)
        for quote in quotes
        if quote in line.get("reason", "")
    ]
    return {"principles": [{"text": rule, "evidence": evidence}]}


def judging(text, verdict="broken"):
    """The answer of a reader that gives each decision this verdict on the first principle."""
    return {
        "decisions": [
            {
                "decision": line["decision"],
                "verdicts": [{"principle": 1, "verdict": verdict, "quote": line["reason"]}],
            }
            for line in lines_of(text)
            if "decision" in line
        ]
    }


def read(client, kind, answer, **arguments):
    task = client.call(START_READING, kind=kind, **arguments).task
    return client.call(SUBMIT_READING, id=task.id, answer=answer(task.text))


def principles_of(site, person="member"):
    return site.operator.call(LIST_PRINCIPLES, person=person).principles


def confirm_all(site, person="member"):
    named = [{"id": one.id} for one in principles_of(site, person)]
    return site.operator.call(REVIEW_PRINCIPLES, person=person, confirm=named).principles
