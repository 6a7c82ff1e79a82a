"""The people of the permission matrix, their keys, and the objects that its calls are about."""

from contextlib import suppress
from itertools import count
from secrets import token_hex
from typing import NamedTuple

from sync_hermes.access.dispatch.admission import Credentials
from sync_hermes.api.a2a_tasks import OPEN_INQUIRY
from sync_hermes.api.access import ADD_MEMBER, CREATE_KEY
from sync_hermes.api.access_rules import CallerKind
from sync_hermes.api.captures import CAPTURE_DECISION
from sync_hermes.api.choices import LIST_CHOICES, RECORD_CHOICES
from sync_hermes.api.client import Client
from sync_hermes.api.contracts import NOTE_CONTRACT, REGISTER_CONTRACT
from sync_hermes.api.decisions import ENTER_DECISION
from sync_hermes.api.drafts import FILE_DRAFT
from sync_hermes.api.evaluation import START_PREDICTION
from sync_hermes.api.fathom import CONNECT_FATHOM
from sync_hermes.api.fleet.rollouts import CREATE_MANIFEST, ROLL_BACK_ROLLOUT, START_ROLLOUT
from sync_hermes.api.fleet.roster import APPLY_ROSTER
from sync_hermes.api.fleet.secrets import PUT_SECRET, REQUEST_HANDLE
from sync_hermes.api.fleet.work import CHECK_IN, FILE_OUTPUT, GET_ASSIGNMENT
from sync_hermes.api.interview import ANSWER_DILEMMA
from sync_hermes.api.invites import CREATE_INVITE
from sync_hermes.api.ledger.origins import REGISTER_INSTANCE
from sync_hermes.api.ledger.tasks import CANCEL_TASK
from sync_hermes.api.ledger.work import ADD_TASK_EVIDENCE, ASK_ON_TASK
from sync_hermes.api.ledger.workflows import START_WORKFLOW
from sync_hermes.api.merging import MERGE_PEOPLE
from sync_hermes.api.pending_choices import LIST_PENDING_CHOICES
from sync_hermes.api.principles import ADD_PRINCIPLE
from sync_hermes.api.profiles import DISPUTE_SIGNAL
from sync_hermes.api.questions import ANSWER_QUESTION, ASK_TEAM, REVEAL_ANSWERS, WITHDRAW_QUESTION
from sync_hermes.api.readings import RESTART_READINGS, START_READING
from sync_hermes.api.signal_labels import LIST_LABELS
from sync_hermes.api.skills import PUT_SKILL
from sync_hermes.api.visibility import GRANT_ACCESS, SET_VIEW_ACCESS
from sync_hermes.app.service import InProcess
from sync_hermes.core.errors import Conflict
from tests.access.dispatch.matrix.expected import ANSWER, INVITED, OUTPUT, ROSTER, Statuses
from tests.support.contracts import contract
from tests.support.labelled import label
from tests.support.samples import THRIFTY, row, rows_of
from tests.support.work import EVIDENCE, PLAN, claim, create, do

KINDS_OF_KEY = {"agent": {}, "ledger": {"scopes": ["ledger"]}, "human": {"human": True}}


class Caller(NamedTuple):
    person: str | None = None
    kind: str | None = None
    tenant: str | None = None
    key_id: str | None = None
    key: str | None = None

    def __str__(self):
        return f"{self.person} ({self.kind} key)" if self.key else "anonymous"


def with_key(site, person, kind):
    issued = site.operator.call(CREATE_KEY, person=person, **KINDS_OF_KEY[kind])
    return Caller(person, kind, site.settings.tenant, issued.id, issued.key)


class Fixtures:
    def __init__(self, site):
        self.site, self.other_tenant = site, site.beside(tenant="other")
        self._operator = site.operator
        self.other_tenant.record([row()])
        self.other_tenant.operator.call(ADD_MEMBER, team="theirs", person="stranger", role="owner")
        site.record([row(), row("teammate"), row("keyless")])
        self._enrol("admin", "admin")
        self._enrol("owner", "owner")
        self._operator.call(ADD_MEMBER, team="elsewhere", person="outsider", role="owner")
        self._grant("grantee")
        self._member, self._worker = site.agent("member"), site.agent("worker")
        # Bypass the service key check, so that the tenant has no orchestrator until a surface adds
        # one.
        [member] = site.service.dispatcher.admit(
            [Credentials(site.key("member"), "", "rest", "test")]
        )
        self._relayed = Client(
            InProcess(site.service.dispatcher, member._replace(service_key_id="key_0"))
        )
        self._person = Client(
            InProcess(site.service.dispatcher, member._replace(kind=CallerKind.HUMAN))
        )
        self._admin = site.as_holder_of(site.key("admin", human=True))
        self._lease = self._blocker = self._question = self._contract = None
        self._numbers = count()
        self.callers = [Caller()] + [
            with_key(self.other_tenant if person == "stranger" else site, person, kind)
            for person in Statuses._fields
            for kind in KINDS_OF_KEY
        ]

    def arguments_of(self, entry):
        things = self.things()
        return {k: things[v]() if str(v) in things else v for k, v in entry.arguments.items()}

    def things(self):
        """Maps each capitalised placeholder to a function that makes a fresh object for it."""
        site, operator, member = self.site, self._operator, self._member
        unreviewed = {"requires_publication": True, "requires_review": False}
        return {
            "READ": lambda: site.profile("member").read_id,
            "CHOICE": self._choice,
            "PENDING": self._pending,
            "QUOTE": self._quote,
            "CORRECTION": lambda: operator.call(DISPUTE_SIGNAL, person="member", signal="care").id,
            "THREE_QUOTES": self._three_quotes,
            "PRINCIPLE": self._principle,
            "PRINCIPLES": lambda: [self._principle()],
            "READING": self._reading,
            "LABELS": self._labels,
            "DILEMMA": lambda: (
                self._person.call(ANSWER_DILEMMA, dilemma="tax-refund", skip=True) and "tax-refund"
            ),
            "DRAFT": lambda: (
                member.call(FILE_DRAFT, question=f"Plan {next(self._numbers)}?", **ANSWER).id
            ),
            "UNPREDICTED": self._unpredicted,
            "HISTORY_REVISION": lambda: member.call(START_PREDICTION).task.revision,
            "SEALED": self._sealed,
            "REVEALED": lambda: operator.call(REVEAL_ANSWERS, team="crew", id=self._sealed()).id,
            "NO_DATABASE": lambda: f"postgresql:///none?host={site.settings.home}",
            "OPEN_TEAM": lambda: operator.call(SET_VIEW_ACCESS, team="crew", closed=False).team,
            "LEAVER": lambda: self._enrol("leaver", "member"),
            "CO_OWNER": lambda: self._enrol("co-owner", "owner"),
            "TWIN": self._twin,
            "SECOND_TWIN": self._twin,
            "ALIAS": lambda: operator.call(MERGE_PEOPLE, old=self._twin(), into="keyless").alias,
            "READER": lambda: self._grant("reader"),
            "INVITEE": lambda: operator.call(CREATE_INVITE, team="crew", **INVITED).person,
            "CAPTURE": lambda: self._captured().id,
            "MEETING": lambda: self._captured().meeting,
            "DECISION": lambda: operator.call(ENTER_DECISION, team="crew", text="Go.").id,
            "CONNECTED_TEAM": lambda: (
                operator.call(CONNECT_FATHOM, team="crew", key="made-up-key").team
            ),
            "KEY": lambda: operator.call(CREATE_KEY, person="member").id,
            "OPEN": lambda: create(member).id,
            "CLAIMED": self._claimed,
            "LEASE": lambda: self._lease,
            "SUBMITTED": lambda: do(self._worker, create(member)).id,
            "UNPUBLISHED": lambda: do(self._worker, create(member, **unreviewed)).id,
            "ASKED": self._asked,
            "CANCELLED": lambda: member.call(CANCEL_TASK, id=create(member).id).id,
            "BLOCKED": self._blocked,
            "BLOCKER": lambda: self._blocker,
            "WORKFLOW": lambda: member.call(START_WORKFLOW, team="crew", **PLAN).id,
            "SKILL": lambda: self._put_skill("Old.") and "email",
            "PROPOSAL": lambda: (
                self._put_skill("Old.") and self._put_skill("Proposed.", propose=True).proposal
            ),
            "INQUIRY": lambda: self._inquiry("input_required"),
            "HELD_INQUIRY": lambda: self._inquiry("working"),
            "CAPTURE_STEP": lambda: {
                "state": "working",
                "team": "crew",
                "capture": self._captured().id,
            },
            "CONTRACT_FILE": lambda: contract().text,
            "CONTRACT": self._planned,
            "TO_SIGN": lambda: self._planned(approval="signed"),
            "HASH": lambda: self._contract.sha256,
            "PHRASE": lambda: self._contract.phrase,
            "DELIVERED": lambda: (
                member.call(NOTE_CONTRACT, id=self._planned(), status="PARTIAL").id
            ),
            "FLEET_TEAM": self._fleet,
            "MANIFEST": self._manifest,
            "ROLLING_TEAM": self._rolling,
            "WITH_OUTPUT": lambda: (
                member.call(FILE_OUTPUT, id=self._claimed(), lease=self._lease, **OUTPUT).id
            ),
            "SECRET": self._secret,
            "HANDLE": lambda: (
                member.call(REQUEST_HANDLE, team="crew", name=self._secret(), purpose="Test").handle
            ),
            "INSTANCE": lambda: member.call(REGISTER_INSTANCE, name="laptop").id,
        }

    def _enrol(self, person, role):
        return self._operator.call(ADD_MEMBER, team="crew", person=person, role=role).person

    def _planned(self, **terms):
        self._contract = contract(**terms)
        return self._member.call(REGISTER_CONTRACT, contract=self._contract.text).id

    def _fleet(self):
        self._operator.call(APPLY_ROSTER, team="crew", roster=ROSTER)
        return "crew"

    def _manifest(self):
        """Creates a new manifest, after rolling back any rollout that is under way."""
        with suppress(Conflict):
            self._operator.call(ROLL_BACK_ROLLOUT, team="crew")
        self._member.call(CHECK_IN, team=self._fleet())
        version = f"0.{next(self._numbers)}"
        return self._operator.call(CREATE_MANIFEST, team="crew", hermes_version=version).sha256

    def _rolling(self):
        self._operator.call(START_ROLLOUT, team="crew", sha256=self._manifest(), canary="member")
        applied = self._member.call(GET_ASSIGNMENT, team="crew")
        self._member.call(
            CHECK_IN, team="crew", revision=applied.revision, manifest=applied.manifest
        )
        return "crew"

    def _secret(self):
        return self._operator.call(
            PUT_SECRET, team="crew", name="db", value="1", allow=["member"]
        ).name

    def _twin(self):
        return self._enrol(f"twin-{token_hex(4)}", "member")

    def _grant(self, person):
        return self._operator.call(GRANT_ACCESS, team="crew", person=person).person

    def _captured(self):
        return self._operator.call(
            CAPTURE_DECISION, team="crew", transcript="Ada: Hi.\nBo: Hello.", decisions=[]
        )

    def _put_skill(self, text, **how):
        return self._member.call(PUT_SKILL, name="email", files={"SKILL.md": text}, **how)

    def _inquiry(self, state):
        said = {"id": "m", "text": "Hello."}
        held = self._relayed.call(OPEN_INQUIRY, context_id="c", said=said, step={"state": state})
        self._lease = held.lease
        return held.id

    def _sealed(self):
        """Asks a new sealed question.

        Withdraws the previous one, to stay under the team's limit.
        """
        if self._question:
            with suppress(Conflict):
                self._operator.call(WITHDRAW_QUESTION, team="crew", id=self._question)
        asked = self._person.call(ASK_TEAM, team="crew", question="Go?", options=["Yes", "No"])
        self._question = self._person.call(ANSWER_QUESTION, team="crew", id=asked.id, **ANSWER).id
        return self._question

    def _unpredicted(self):
        scenario = f"predicted-{next(self._numbers)}"
        self.site.record([row(scenario=scenario, choice="Yes", options=["Yes", "No"])])
        return self._member.call(START_PREDICTION).task.choice_id

    def _choice(self):
        self.site.record([row(scenario="regretted")])
        return self._operator.call(LIST_CHOICES, person="member").choices[0].id

    def _pending(self):
        uploaded = row(scenario=f"uploaded-{next(self._numbers)}")
        self._admin.call(RECORD_CHOICES, team="crew", choices=[uploaded])
        return [self._person.call(LIST_PENDING_CHOICES, limit=1_000).choices[-1].id]

    def _quote(self):
        self.site.record([row(scenario="quoted", rationale=THRIFTY[0])])
        return THRIFTY[0]

    def _three_quotes(self):
        rows = rows_of("member", THRIFTY[1:4], prefix="reasoned")
        self.site.record(rows)
        return [{"scenario": one["scenario"], "quote": one["rationale"]} for one in rows]

    def _principle(self):
        return self._person.call(ADD_PRINCIPLE, text="Ships nothing on a Friday.").id

    def _reading(self):
        self._three_quotes()
        self._person.call(RESTART_READINGS)
        return self._member.call(START_READING, kind="principles").task.id

    def _labels(self):
        self._three_quotes()
        self._person.call(RESTART_READINGS, kind="signals")
        label(self._member, {})
        return self._person.call(LIST_LABELS).revision

    def _claimed(self):
        task, self._lease = claim(self._member, create(self._member))
        return self._member.call(ADD_TASK_EVIDENCE, id=task.id, lease=self._lease, **EVIDENCE).id

    def _asked(self):
        task, lease = claim(self._worker, create(self._member))
        return self._worker.call(ASK_ON_TASK, id=task.id, lease=lease, question="Why?").id

    def _blocked(self):
        self._blocker = create(self._member).id
        return create(self._member, depends_on=[self._blocker]).id
