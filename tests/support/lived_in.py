"""A store in which one made-up person, zelda, has done something of every kind."""

from sync_hermes.api import (
    contracts,
    decisions,
    drafts,
    evaluation,
    interview,
    principles,
    profiles,
    questions,
    readings,
    skills,
)
from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.captures import CAPTURE_DECISION
from sync_hermes.api.fleet.messages import SEND_MESSAGE
from sync_hermes.api.fleet.secrets import PUT_SECRET, REQUEST_HANDLE
from sync_hermes.api.ledger.origins import REGISTER_INSTANCE
from sync_hermes.api.merging import MERGE_PEOPLE
from sync_hermes.api.team_views import GET_VOICE_EQUITY
from sync_hermes.api.trust import SET_PREFERENCE
from tests.support.contracts import contract
from tests.support.labelled import confirm_labels, label
from tests.support.samples import THRIFTY, row
from tests.support.work import create, do

MARK = "Zanzibar"  # In all of her own words, and nobody else's.
OTHERS_WORDS = "Timbuktu"


def rows():
    def answer(person, number, **more):
        reason = f"{THRIFTY[number]} {MARK if person == 'zelda' else OTHERS_WORDS}."
        dated = {"scenario": f"s{number}", "decided_at": f"2025-01-0{number + 1}"}
        return row(person, **dated, rationale=reason, **more)

    return [
        *(answer("zelda", number) for number in range(3)),
        *(answer(who, n, moved_by=["@Zelda", "cy"]) for who in ("ada", "bo") for n in range(3)),
        row("zelda-at-home", scenario="own", question=f"Move to {MARK}?"),
    ]


def live_in(site):
    """Gives her human key."""
    call, zelda, ada = site.operator.call, site.agent("zelda", "owner"), site.agent("ada")
    site.record(rows())
    call(MERGE_PEOPLE, old="zelda-at-home", into="zelda")
    call(ADD_MEMBER, team="hers", person="zelda", role="owner")
    key = site.key("zelda", human=True)
    herself, hers = site.as_holder_of(key), {"person": "zelda"}

    read = zelda.call(profiles.GET_PROFILE).read_id
    zelda.call(profiles.SUBMIT_FEEDBACK, read_id=read, useful=True, comment=MARK)
    call(profiles.DISPUTE_SIGNAL, **hers, signal="care", note=MARK)
    call(evaluation.SET_CONTEXT, **hers, text=f"She lives in {MARK}.")
    herself.call(interview.ANSWER_DILEMMA, dilemma="tax-refund", skip=True)
    for question in (f"Sail to {MARK}?", f"Fly to {MARK}?"):
        filed = zelda.call(drafts.FILE_DRAFT, question=question, choice="Yes", rationale=question)
    herself.call(drafts.CONFIRM_DRAFT, id=filed.id)
    quotes = [{"scenario": f"s{n}", "quote": f"{THRIFTY[n]} {MARK}."} for n in range(3)]
    zelda.call(principles.ADD_PRINCIPLE, text=f"Spends little in {MARK}.", evidence=quotes)
    herself.call(principles.ADD_PRINCIPLE, text=f"Never flies to {MARK}.")
    answered, _still_open = (zelda.call(readings.START_READING).task for _ in range(2))
    zelda.call(readings.SUBMIT_READING, id=answered.id, answer={"principles": []})
    label(zelda, {f"{THRIFTY[0]} {MARK}": "thrift", f"Fly to {MARK}": "exploration"})
    confirm_labels(herself)
    asked = call(questions.ASK_TEAM, team="crew", question="Go?", options=["Yes", "No"])
    herself.call(questions.ANSWER_QUESTION, team="crew", id=asked.id, choice="No", rationale=MARK)
    herself.call(SET_PREFERENCE, team="crew", category="money", delegates=["ada"])
    zelda.call(skills.PUT_SKILL, name="email", files={"SKILL.md": MARK}, binary={"a.bin": "/w=="})
    zelda.call(REGISTER_INSTANCE, name=MARK)
    zelda.call(contracts.REGISTER_CONTRACT, contract=contract(title=MARK).text)
    zelda.call(SEND_MESSAGE, team="crew", to="ada", kind="status", text=MARK)
    call(PUT_SECRET, team="crew", name="db", value="made-up-value", allow=["zelda", "ada"])
    zelda.call(REQUEST_HANDLE, team="crew", name="db", purpose=MARK)

    do(ada, create(zelda, "Count the chairs"))
    call(CAPTURE_DECISION, team="crew", transcript=f"Zelda: {MARK}.\nAda: Hello.", decisions=[])
    decided = call(decisions.ENTER_DECISION, team="crew", text="Go.", owner="zelda")
    call(decisions.AMEND_DECISION, team="crew", id=decided.id, owner="ada")
    site.service.jobs.run_due()
    ada.call(GET_VOICE_EQUITY, team="crew")
    return key
