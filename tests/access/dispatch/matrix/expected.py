"""Who may call what. Written from the contract, and never derived from an operation's rule.

An operation needs an entry here, and has more where its arguments change who may call it.
"""

from typing import NamedTuple

from tests.support.meetings import MEETING
from tests.support.samples import row
from tests.support.work import EVIDENCE, PLAN

# The kinds of key that may call. Any other gets 403, whoever holds it, and no key at all gets 401.
ANY_KEY = ("agent", "ledger", "human")
LEDGER = ("ledger", "human")
HUMAN = ("human",)
NO_KEY = ()  # For the operator or the service alone.
AT_THE_CONSOLE = ("human", "by no route")
RELAYED = ("only through an orchestrator",)  # And there, any key.
INVITE = ("an invite, and no key",)
UNROUTED = (NO_KEY, AT_THE_CONSOLE, RELAYED)

# Once the tenant has an orchestrator, an agent key reaches these only through it.
GATED = {
    "find_relevant_voices",
    "get_trust_recommendation",
    "capture_decision",
    "get_capture",
    "tag_outcome",
    "query_decision_history",
    "get_decision",
    "export_decisions",
}


class Statuses(NamedTuple):
    """What each person gets with a key that may call. Calls are about `crew`, or its `member`."""

    stranger: int  # Of another tenant, which also has a `crew` and a `member`.
    outsider: int  # Owns another team.
    grantee: int
    teammate: int  # Of the same rank as `member`.
    member: int
    admin: int
    owner: int


# fmt: off
EVERYONE     = Statuses(200, 200, 200, 200, 200, 200, 200)  # It is about the caller, whoever asks.
NOBODY       = Statuses(403, 403, 403, 403, 403, 403, 403)
THEIR_OWN    = Statuses(404, 404, 404, 404, 200, 404, 404)
NEEDS_AN_LLM = Statuses(404, 404, 404, 404, 422, 404, 404)  # Their own. The service has none.
ANOTHER_KEYS = Statuses(404, 404, 404, 404, 404, 404, 404)  # Not even its person's other keys.
# A grantee knows that the team exists.
VIEWERS      = Statuses(404, 404, 200, 200, 200, 200, 200)
MEMBERS      = Statuses(404, 404, 403, 200, 200, 200, 200)
ADMINS       = Statuses(404, 404, 403, 403, 403, 200, 200)
OWNERS       = Statuses(404, 404, 403, 403, 403, 403, 200)
ASKER        = Statuses(404, 404, 403, 403, 200, 200, 200)  # And admins.
OWN_IN_TEAM  = Statuses(404, 404, 403, 404, 200, 404, 404)
OWN_WORD     = Statuses(404, 404, 403, 403, 200, 403, 403)  # Nobody speaks for one who has a key.
OWN_OR_ADMIN = Statuses(404, 404, 403, 403, 200, 200, 200)  # An admin's upload waits as pending.
# A grantee does not know that a task or a workflow exists.
WORKERS      = Statuses(404, 404, 404, 200, 200, 200, 200)
REQUESTER    = Statuses(404, 404, 404, 403, 200, 200, 200)  # The requester, and admins.
LEASE_HOLDER = Statuses(404, 404, 404, 409, 200, 409, 409)
# A grantee does not know who is in the team either.
FOR_KEYLESS  = Statuses(404, 404, 404, 403, 403, 200, 200)  # For someone who has no key.
THEIR_ADMINS = Statuses(404, 404, 404, 404, 404, 200, 200)
HAS_A_KEY    = Statuses(404, 404, 404, 403, 403, 403, 403)
# fmt: on

NO_COMMAND = None
TOOL = True


class Entry(NamedTuple):
    operation: str
    keys: tuple[str, ...]
    statuses: Statuses
    # A value in capitals stands for a thing that `Fixtures.things` makes.
    arguments: dict
    # `{name}` is that argument, `@name` a file that holds it, and `@` one that holds all.
    command: str | None
    tool: bool = False

    def status_for(self, caller):
        if caller.key is None:
            return 401
        return getattr(self.statuses, caller.person) if caller.kind in self.keys else 403


MEMBER, CREW, VIEWED = {"person": "member"}, {"team": "crew"}, {"team": "OPEN_TEAM"}
TASK, LEASED = {"id": "OPEN"}, {"id": "CLAIMED", "lease": "LEASE"}
UNANSWERED = {"person": "member", "scenario": "new", "question": "Go?", "options": "Yes|No"}
FOREIGN_TASK = {"id": "a", "title": "A", "state": "open", "status": "open"}
DECISION, CONNECTED = {**CREW, "id": "DECISION"}, {"team": "CONNECTED_TEAM"}
INQUIRY, SAID = {"id": "INQUIRY"}, {"said": {"id": "m", "text": "Hello."}}
WEBHOOK = {"id": "hook", "webhook": {"url": "https://hooks.example/done"}}
DONE = {"step": {"state": "completed"}}
SKILL, PROPOSAL = {**MEMBER, "name": "SKILL"}, {**MEMBER, "name": "email", "id": "PROPOSAL"}
SEALED, ANSWER = {**CREW, "id": "SEALED"}, {"choice": "Yes", "rationale": "Why"}
INVITED = {"person": "invited", "url": "https://sync.example.com"}
ROSTER = {
    "harnesses": {"plain": {"command": ["true"]}},
    "agents": {"member": {"harnesses": "plain"}},
}
FLEET, ROLLING = {"team": "FLEET_TEAM"}, {"team": "ROLLING_TEAM"}
MANIFEST, OUTPUT = {**CREW, "sha256": "MANIFEST"}, {"text": "42", "kind": "log", "summary": "42"}
PRINCIPLE, RULE = {"id": "PRINCIPLE"}, {"text": "Never pays more than the budget allows."}
SOURCE = {"name": "db", "url": "NO_DATABASE", "query": "SELECT 1"}

# fmt: off
ENTRIES = [Entry(*entry) for entry in (
    # Profiles
    ("get_profile", ANY_KEY, THEIR_OWN, MEMBER, "profile member", TOOL),
    ("submit_feedback", ANY_KEY, THEIR_OWN, {"read_id": "READ", "useful": True}, NO_COMMAND, TOOL),
    ("list_feedback", HUMAN, THEIR_OWN, MEMBER, "feedback list member"),
    ("dispute_signal", HUMAN, THEIR_OWN, {**MEMBER, "signal": "thrift"},
        "correction dispute member --signal thrift"),
    ("withdraw_quote", HUMAN, THEIR_OWN, {**MEMBER, "quote": "QUOTE"},
        "correction withdraw member --quote {quote}"),
    ("list_corrections", HUMAN, THEIR_OWN, MEMBER, "correction list member"),
    ("undo_correction", HUMAN, THEIR_OWN, {"id": "CORRECTION"}, "correction undo {id}"),
    ("score_texts", HUMAN, EVERYONE, {"texts": ["Too risky."]}, "signals @texts"),

    # Precedents, principles, and the readings that propose and judge them
    ("find_precedents", ANY_KEY, THEIR_OWN, {**MEMBER, "situation": "Should we go?"}, NO_COMMAND),
    ("add_principle", ANY_KEY, THEIR_OWN, {**MEMBER, **RULE, "evidence": "THREE_QUOTES"},
        NO_COMMAND),
    ("list_principles", ANY_KEY, THEIR_OWN, MEMBER, "principle list member"),
    ("confirm_principle", HUMAN, THEIR_OWN, PRINCIPLE, "principle confirm {id}"),
    ("drop_principle", HUMAN, THEIR_OWN, PRINCIPLE, "principle drop {id}"),
    ("review_principles", HUMAN, THEIR_OWN, {**MEMBER, "drop": "PRINCIPLES"}, NO_COMMAND),
    ("review_principles", HUMAN, THEIR_OWN, {"drop": "PRINCIPLES"}, NO_COMMAND),
    ("judge_choice", HUMAN, THEIR_OWN, {**PRINCIPLE, "choice_id": "CHOICE", "verdict": "kept"},
        "principle judge {id} {choice_id} kept"),
    ("start_reading", ANY_KEY, THEIR_OWN, MEMBER, NO_COMMAND, TOOL),
    ("submit_reading", ANY_KEY, THEIR_OWN,
        {**MEMBER, "id": "READING", "answer": {"principles": []}}, NO_COMMAND, TOOL),
    ("read_with_llm", HUMAN, NEEDS_AN_LLM, MEMBER, NO_COMMAND),
    ("get_reader", HUMAN, THEIR_OWN, MEMBER, NO_COMMAND),
    ("restart_readings", HUMAN, THEIR_OWN, MEMBER, NO_COMMAND),

    # A reader's labels of signals
    ("list_labels", HUMAN, THEIR_OWN, MEMBER, "label list member"),
    ("review_labels", HUMAN, THEIR_OWN, {**MEMBER, "revision": "LABELS"},
        "label review member --revision {revision}"),
    ("undo_labels", HUMAN, THEIR_OWN, MEMBER, "label undo member"),

    # The interview, and drafts
    ("get_interview", HUMAN, THEIR_OWN, MEMBER, "interview member --questions 0"),
    ("answer_dilemma", HUMAN, THEIR_OWN, {**MEMBER, "dilemma": "tax-refund", "skip": True},
        NO_COMMAND),
    ("list_interview_answers", HUMAN, THEIR_OWN, MEMBER, "interview member --answers"),
    ("forget_interview_answer", HUMAN, THEIR_OWN, {**MEMBER, "dilemma": "DILEMMA"},
        "interview member --forget {dilemma}"),
    ("forget_interview", HUMAN, THEIR_OWN, MEMBER, "interview member --forget all"),
    ("file_draft", ANY_KEY, EVERYONE, {"question": "Go?", **ANSWER}, NO_COMMAND, TOOL),
    ("file_learned_drafts", HUMAN, THEIR_OWN, MEMBER, NO_COMMAND),
    ("list_drafts", HUMAN, THEIR_OWN, MEMBER, "draft list member"),
    ("confirm_draft", HUMAN, THEIR_OWN, {"id": "DRAFT"}, "draft confirm {id}"),
    ("discard_draft", HUMAN, THEIR_OWN, {"id": "DRAFT"}, "draft discard {id}"),

    # Forecasts and their evaluation
    ("get_forecast", ANY_KEY, THEIR_OWN, {**MEMBER, "question": "Go?", "options": ["Yes", "No"]},
        "forecast member --question Go? --option Yes --option No", TOOL),
    ("predict_choices", ANY_KEY, OWN_IN_TEAM, {**CREW, "rows": [UNANSWERED]},
        "predict @rows --team crew"),
    ("fit_forecasts", NO_KEY, NOBODY, CREW, NO_COMMAND),
    ("get_agent_lift_for_user", ANY_KEY, THEIR_OWN, MEMBER, "lift member --no-wait", TOOL),
    ("evaluate_team", HUMAN, ADMINS, CREW, "eval --team crew --no-wait"),
    ("replay_choices", HUMAN, MEMBERS, CREW, NO_COMMAND),
    ("start_prediction", ANY_KEY, THEIR_OWN, MEMBER, NO_COMMAND),
    ("submit_prediction", ANY_KEY, THEIR_OWN,
        {**MEMBER, "choice_id": "UNPREDICTED", "revision": "HISTORY_REVISION", "model": "m",
         "without": {"A": 1, "B": 0}, "with_profile": {"A": 0, "B": 1}, "in_hindsight": False},
        NO_COMMAND),
    ("set_context", HUMAN, THEIR_OWN, {**MEMBER, "text": "Tea"}, "context set member --text Tea"),
    ("get_context", HUMAN, THEIR_OWN, MEMBER, "context show member"),
    ("delete_context", HUMAN, THEIR_OWN, MEMBER, "context delete member"),

    # Team views
    ("get_team_alignment", ANY_KEY, VIEWERS, VIEWED, "team alignment crew", TOOL),
    ("get_team_alignment", ANY_KEY, THEIR_OWN, VIEWED | MEMBER,
        "team alignment crew --person member", TOOL),
    ("get_alignment_map", ANY_KEY, VIEWERS, VIEWED, NO_COMMAND),
    ("get_alignment_map", ANY_KEY, THEIR_OWN, VIEWED | MEMBER, NO_COMMAND),
    ("get_voice_equity", ANY_KEY, VIEWERS, VIEWED, "team voice crew", TOOL),
    ("get_fault_lines", ANY_KEY, VIEWERS, VIEWED, "team fault-lines crew", TOOL),
    ("get_fault_lines", ANY_KEY, THEIR_OWN, VIEWED | MEMBER,
        "team fault-lines crew --person member", TOOL),
    ("find_relevant_voices", ANY_KEY, VIEWERS, {**VIEWED, "question": "Go?"},
        "team relevant-voices crew --question Go?", TOOL),
    ("get_trust_recommendation", ANY_KEY, VIEWERS, VIEWED, "team trust crew", TOOL),
    ("get_trust_recommendation", ANY_KEY, THEIR_OWN, VIEWED | MEMBER,
        "team trust crew --person member", TOOL),
    ("set_delegation_preference", HUMAN, OWN_IN_TEAM, {**CREW, **MEMBER, "delegates": ["admin"]},
        "preference set member --team crew --to admin"),
    ("list_delegation_preferences", HUMAN, OWN_IN_TEAM, CREW | MEMBER,
        "preference list member --team crew"),
    ("import_delegation_preferences", HUMAN, OWN_WORD,
        {**CREW, "rows": [{**MEMBER, "delegate": "owner"}]}, "preference import @rows --team crew"),
    ("import_delegation_preferences", HUMAN, ADMINS,
        {**CREW, "rows": [{"person": "keyless", "delegate": "owner"}]},
        "preference import @rows --team crew"),

    # Questions to the team
    ("ask_team", HUMAN, MEMBERS, {**CREW, "question": "Go?", "options": ["Yes", "No"]},
        "team ask crew Go? --option Yes --option No"),
    ("list_questions", HUMAN, MEMBERS, CREW, "question list --team crew"),
    ("get_question", HUMAN, MEMBERS, SEALED, "question show {id} --team crew"),
    ("answer_question", HUMAN, MEMBERS, SEALED | ANSWER,
        "question answer {id} --team crew --choice Yes --rationale Why"),
    ("reveal_answers", HUMAN, ASKER, SEALED, "question reveal {id} --team crew"),
    ("withdraw_question", HUMAN, ASKER, SEALED, "question withdraw {id} --team crew"),
    ("close_question", HUMAN, ADMINS, {**CREW, "id": "REVEALED"},
        "question close {id} --team crew"),

    # Meetings and the decision log
    ("capture_decision", ANY_KEY, ADMINS, {**CREW, "transcript": MEETING},
        "capture @transcript --team crew --no-wait", TOOL),
    ("get_capture", ANY_KEY, ADMINS, {**CREW, "id": "CAPTURE"}, NO_COMMAND, TOOL),
    ("list_captures", HUMAN, ADMINS, CREW, "meeting list --team crew"),
    ("advance_capture", NO_KEY, NOBODY, {"id": 1}, NO_COMMAND),
    ("get_transcript", HUMAN, ADMINS, {**CREW, "id": "MEETING"},
        "meeting transcript {id} --team crew"),
    ("set_transcript_retention", HUMAN, ADMINS, {**CREW, "days": 9},
        "meeting retention --team crew --days 9"),
    ("list_speakers", HUMAN, ADMINS, CREW, "meeting speakers --team crew"),
    ("match_speaker", HUMAN, ADMINS, {**CREW, **MEMBER, "name": "Mara"},
        "meeting match Mara member --team crew"),
    ("query_decision_history", ANY_KEY, MEMBERS, CREW, "decision list --team crew", TOOL),
    ("export_decisions", ANY_KEY, MEMBERS, CREW, "decision list --team crew --export csv"),
    ("get_decision", ANY_KEY, MEMBERS, DECISION, "decision show {id} --team crew"),
    ("enter_decision", HUMAN, ADMINS, {**CREW, "text": "Go"}, "decision add Go --team crew"),
    ("amend_decision", HUMAN, ADMINS, {**DECISION, "standing": "rejected"},
        "decision reject {id} --team crew"),
    ("tag_outcome", ANY_KEY, ADMINS, {**DECISION, "outcome": "good"},
        "decision outcome {id} good --team crew", TOOL),
    ("connect_fathom", HUMAN, ADMINS, CONNECTED, "fathom connect --team crew"),
    ("disconnect_fathom", HUMAN, ADMINS, CREW, "fathom disconnect --team crew"),
    ("backfill_fathom", HUMAN, ADMINS, {**CONNECTED, "since": "2026-01-01"},
        "fathom backfill --team crew --since {since} --no-wait"),
    ("receive_fathom_webhook", NO_KEY, NOBODY, {**CREW, "meeting": {}}, NO_COMMAND),

    # Choices and their sources
    ("record_choices", HUMAN, OWN_OR_ADMIN, {**CREW, "choices": [row(scenario="own")]},
        "choice add member --team crew --scenario own --choice Yes"),
    ("record_choices", HUMAN, ADMINS, {**CREW, "choices": [row("keyless", "own")]},
        "import @choices --team crew"),
    ("preview_choices", HUMAN, OWN_OR_ADMIN, {**CREW, "choices": [row(scenario="own")]},
        NO_COMMAND),
    ("preview_choices", HUMAN, ADMINS, {**CREW, "choices": [row("keyless", "own")]},
        "import @choices --team crew --dry-run"),
    ("list_choices", ANY_KEY, THEIR_OWN, MEMBER, "choice list member"),
    ("get_recent_decisions", ANY_KEY, THEIR_OWN, MEMBER, NO_COMMAND, TOOL),
    ("delete_choice", HUMAN, THEIR_OWN, {"id": "CHOICE"}, "choice delete {id}"),
    ("list_pending_choices", HUMAN, THEIR_OWN, MEMBER, "choice pending member"),
    ("accept_choices", HUMAN, THEIR_OWN, {**MEMBER, "ids": "PENDING"},
        "choice accept member --id {ids[0]}"),
    ("decline_choices", HUMAN, THEIR_OWN, {**MEMBER, "ids": "PENDING"},
        "choice decline member --id {ids[0]}"),
    ("add_source", NO_KEY, NOBODY, CREW | SOURCE,
        "source add db --team crew --url {url} --query {query}"),
    ("list_sources", NO_KEY, NOBODY, {}, "source list"),
    ("pull_source", NO_KEY, NOBODY, {"name": "db"}, "source pull db"),
    ("remove_source", NO_KEY, NOBODY, {"name": "db"}, "source remove db"),
    ("import_space", NO_KEY, NOBODY, {**CREW, "space": "made-up.eth"},
        "snapshot import {space} --team crew"),
    ("list_spaces", NO_KEY, NOBODY, {}, "snapshot list"),

    # Tasks
    ("create_task", LEDGER, MEMBERS, {**CREW, "title": "Go"}, "task create Go --team crew", TOOL),
    ("get_task", LEDGER, WORKERS, TASK, "task show {id}", TOOL),
    ("list_tasks", LEDGER, MEMBERS, CREW, "task list --team crew", TOOL),
    ("review_task", LEDGER, WORKERS, {"id": "SUBMITTED", "verdict": "approved"},
        "task review {id} approved", TOOL),
    ("publish_task", LEDGER, WORKERS, {"id": "UNPUBLISHED", "uri": "file:///a", "summary": "Out."},
        "task publish {id} {uri}", TOOL),
    ("answer_task", LEDGER, REQUESTER, {"id": "ASKED", "answer": "No"},
        "task answer {id} No", TOOL),
    ("cancel_task", LEDGER, REQUESTER, TASK, "task cancel {id}", TOOL),
    ("reopen_task", LEDGER, REQUESTER, {"id": "CANCELLED"}, "task reopen {id}", TOOL),
    ("assign_task", LEDGER, REQUESTER, {**TASK, "assignee": "admin"},
        "task assign {id} admin", TOOL),
    ("prioritize_task", LEDGER, REQUESTER, {**TASK, "priority": 0},
        "task prioritize {id} 0", TOOL),
    ("block_task", LEDGER, REQUESTER, {**TASK, "blocker": "OPEN"},
        "task block {id} {blocker}", TOOL),
    ("unblock_task", LEDGER, REQUESTER, {"id": "BLOCKED", "blocker": "BLOCKER"},
        "task unblock {id} {blocker}", TOOL),
    ("summarize_task", LEDGER, REQUESTER, {**TASK, "summary": "Fine."}, NO_COMMAND, TOOL),
    ("import_tasks", HUMAN, ADMINS, {**CREW, "source": "beads", "tasks": [FOREIGN_TASK]},
        "task import @tasks --team crew"),

    # Working on them
    ("register_worker", LEDGER, EVERYONE, {}, "worker register", TOOL),
    ("report_health", LEDGER, EVERYONE, {"health": "healthy"}, "worker health healthy", TOOL),
    ("list_workers", LEDGER, MEMBERS, CREW, "worker list --team crew"),
    ("claim_task", LEDGER, WORKERS, {"task": "OPEN"}, "task claim {task}", TOOL),
    ("heartbeat_task", LEDGER, LEASE_HOLDER, LEASED, "task heartbeat {id} --lease {lease}", TOOL),
    ("add_task_evidence", LEDGER, LEASE_HOLDER, LEASED | EVIDENCE,
        "task evidence {id} --lease {lease} --kind {kind} --uri {uri} --summary {summary}", TOOL),
    ("submit_task", LEDGER, LEASE_HOLDER, LEASED, "task submit {id} --lease {lease}", TOOL),
    ("fail_task", LEDGER, LEASE_HOLDER, {**LEASED, "error": "No"},
        "task fail {id} No --lease {lease}", TOOL),
    ("ask_on_task", LEDGER, LEASE_HOLDER, {**LEASED, "question": "Why?"},
        "task ask {id} Why? --lease {lease}", TOOL),

    # Workflows, the waiting list and origins
    ("start_workflow", LEDGER, MEMBERS, CREW | PLAN, "workflow start @ --team crew", TOOL),
    ("get_workflow", LEDGER, WORKERS, {"id": "WORKFLOW"}, "workflow show {id}", TOOL),
    ("list_workflows", LEDGER, MEMBERS, CREW, "workflow list --team crew"),
    ("cancel_workflow", LEDGER, REQUESTER, {"id": "WORKFLOW"}, "workflow cancel {id}", TOOL),
    ("get_waiting", ANY_KEY, THEIR_OWN, MEMBER, "task waiting member", TOOL),
    ("dismiss_waiting", ANY_KEY, EVERYONE, {"ids": ["t1"]}, "task dismiss t1", TOOL),
    ("register_instance", LEDGER, EVERYONE, {"name": "laptop"}, NO_COMMAND),
    ("bind_platform", LEDGER, THEIR_OWN,
        {"id": "INSTANCE", "platform": "slack", "channel_ref": "C1"}, NO_COMMAND),
    ("list_instances", LEDGER, EVERYONE, {}, NO_COMMAND),

    # Skills
    ("list_skills", ANY_KEY, THEIR_OWN, MEMBER, "skill list --person member", TOOL),
    ("get_skill", ANY_KEY, THEIR_OWN, SKILL, NO_COMMAND, TOOL),
    ("put_skill", ANY_KEY, THEIR_OWN, {**SKILL, "files": {"SKILL.md": "New."}}, NO_COMMAND, TOOL),
    ("get_skill_log", ANY_KEY, THEIR_OWN, SKILL, "skill log email --person member"),
    ("get_skill_diff", ANY_KEY, THEIR_OWN, SKILL, "skill diff email --person member"),
    ("lock_skill", HUMAN, THEIR_OWN, SKILL, "skill lock email --person member"),
    ("unlock_skill", HUMAN, THEIR_OWN, SKILL, "skill unlock email --person member"),
    ("roll_back_skill", HUMAN, THEIR_OWN, {**SKILL, "version": 1},
        "skill rollback email 1 --person member"),
    ("set_skill_learning", HUMAN, THEIR_OWN, {**SKILL, "learns": True},
        "skill learn email --person member"),
    ("list_skill_proposals", ANY_KEY, THEIR_OWN, MEMBER, "skill proposals --person member"),
    ("get_skill_proposal", ANY_KEY, THEIR_OWN, PROPOSAL, NO_COMMAND),
    ("approve_skill_proposal", HUMAN, THEIR_OWN, PROPOSAL,
        "skill approve email {id} --person member"),
    ("reject_skill_proposal", HUMAN, THEIR_OWN, PROPOSAL,
        "skill reject email {id} --person member"),
    ("suggest_skill_update", ANY_KEY, THEIR_OWN, SKILL,
        "skill suggest email --person member", TOOL),

    # Teams and keys
    ("get_identity", ANY_KEY, EVERYONE, {}, NO_COMMAND),
    ("add_member", HUMAN, ADMINS, {**CREW, "person": "new"}, "team add-member crew new"),
    ("add_member", HUMAN, OWNERS, {**CREW, "person": "heir", "role": "owner"},
        "team add-member crew heir --role owner"),
    ("remove_member", HUMAN, ADMINS, {**CREW, "person": "LEAVER"},
        "team remove-member crew {person}"),
    ("remove_member", HUMAN, OWNERS, {**CREW, "person": "CO_OWNER"},
        "team remove-member crew {person}"),
    ("list_members", HUMAN, MEMBERS, CREW, "team members crew"),
    ("list_teams", HUMAN, EVERYONE, {}, "team list"),
    ("create_key", HUMAN, THEIR_OWN, MEMBER, "key create member"),
    ("list_keys", HUMAN, THEIR_OWN, MEMBER, "key list member"),
    ("revoke_key", HUMAN, THEIR_OWN, {"id": "KEY"}, "key revoke {id}"),
    ("create_login_link", HUMAN, THEIR_OWN, {**MEMBER, "url": "https://sync.example.com"},
     "login-link member --url {url}"),
    ("sign_in", AT_THE_CONSOLE, EVERYONE, {}, NO_COMMAND),
    ("list_sessions", HUMAN, THEIR_OWN, MEMBER, NO_COMMAND),
    ("sign_out", HUMAN, THEIR_OWN, MEMBER, "sign-out member"),

    # Invites
    ("create_invite", HUMAN, ADMINS, {**CREW, **INVITED}, "team invite crew {person} --url {url}"),
    ("create_invite", HUMAN, OWNERS, {**CREW, **INVITED, "person": "next", "role": "owner"},
        "team invite crew {person} --url {url} --role owner"),
    ("list_invites", HUMAN, ADMINS, CREW, "team invites crew"),
    ("withdraw_invite", HUMAN, ADMINS, {**CREW, "person": "INVITEE"},
        "team uninvite crew {person}"),
    ("get_invite", INVITE, NOBODY, {}, NO_COMMAND),
    ("accept_invite", INVITE, NOBODY, {"url": "https://sync.example.com"}, NO_COMMAND),
    ("sign_in_by_invite", NO_KEY, NOBODY, {}, NO_COMMAND),

    # Two handles of one person
    ("merge_people", HUMAN, FOR_KEYLESS, {"old": "TWIN", "into": "SECOND_TWIN"},
        "person merge {old} {into}"),
    ("merge_people", HUMAN, HAS_A_KEY, {"old": "TWIN", "into": "member"},
        "person merge {old} member"),
    ("preview_merge", HUMAN, FOR_KEYLESS, {"old": "TWIN", "into": "SECOND_TWIN"},
        "person merge {old} {into} --dry-run"),
    ("list_aliases", HUMAN, THEIR_OWN, MEMBER, "person aliases member"),
    ("drop_alias", HUMAN, THEIR_ADMINS, {"alias": "ALIAS"}, "person drop-alias {alias}"),

    # Delegation. Its commands need a remote, and `tests/work/delegation` runs them.
    ("register_contract", LEDGER, EVERYONE, {"contract": "CONTRACT_FILE"}, NO_COMMAND),
    ("list_contracts", LEDGER, EVERYONE, {"limit": 1}, "delegate list --limit 1"),
    ("get_contract", LEDGER, THEIR_OWN, {"id": "CONTRACT"}, NO_COMMAND),
    ("accept_phrase", LEDGER, THEIR_OWN,
        {"id": "CONTRACT", "sha256": "HASH", "phrase": "PHRASE"}, NO_COMMAND),
    ("approve_contract", HUMAN, THEIR_OWN, {"id": "TO_SIGN", "sha256": "HASH"}, NO_COMMAND),
    ("withdraw_contract", LEDGER, THEIR_OWN, {"id": "CONTRACT"}, NO_COMMAND),
    ("note_contract", LEDGER, THEIR_OWN, {"id": "CONTRACT", "status": "RUNNING"}, NO_COMMAND),
    ("review_contract", LEDGER, THEIR_OWN, {"id": "DELIVERED", "verdict": "approved", "note": "Ok"},
        "delegate review --task-id {id} --verdict approved --note Ok"),
    ("get_approval_key", LEDGER, EVERYONE, {}, NO_COMMAND),

    # The fleet. `member` is its one agent.
    ("apply_roster", HUMAN, ADMINS, {**CREW, "roster": ROSTER}, "fleet apply @roster --team crew"),
    ("get_roster", HUMAN, ADMINS, CREW, "fleet roster --team crew"),
    ("check_fleet", HUMAN, ADMINS, CREW, NO_COMMAND),
    ("get_assignment", LEDGER, OWN_IN_TEAM, FLEET, NO_COMMAND),
    ("check_in", LEDGER, OWN_IN_TEAM, FLEET, NO_COMMAND),
    ("file_output", LEDGER, LEASE_HOLDER, {**LEASED, **OUTPUT}, NO_COMMAND),
    ("get_task_output", LEDGER, WORKERS, {"id": "WITH_OUTPUT"}, "fleet output {id}", TOOL),
    ("get_fleet_status", LEDGER, MEMBERS, CREW, "fleet status --team crew"),
    ("watch_fleet", NO_KEY, NOBODY, CREW, NO_COMMAND),
    ("send_message", LEDGER, MEMBERS, {**CREW, "to": "member", "kind": "status", "text": "Hi"},
        "fleet message send member Hi --team crew", TOOL),
    ("list_messages", LEDGER, MEMBERS, CREW, "fleet message list --team crew", TOOL),
    ("acknowledge_messages", LEDGER, MEMBERS, {**CREW, "ids": [1]},
        "fleet message acknowledge 1 --team crew", TOOL),
    ("put_secret", HUMAN, ADMINS, {**CREW, "name": "SECRET"}, "secret allow {name} --team crew"),
    ("list_secrets", HUMAN, ADMINS, CREW, "secret list --team crew"),
    ("delete_secret", HUMAN, ADMINS, {**CREW, "name": "SECRET"},
        "secret delete {name} --team crew"),
    ("request_secret_handle", LEDGER, OWN_IN_TEAM, {**CREW, "name": "SECRET", "purpose": "Test"},
        NO_COMMAND),
    ("redeem_secret_handle", LEDGER, ANOTHER_KEYS, {"handle": "HANDLE"}, NO_COMMAND),
    ("list_secret_grants", HUMAN, ADMINS, CREW, "secret grants --team crew"),
    ("rotate_encryption_key", NO_KEY, NOBODY, {}, "secret rotate-key"),
    ("create_manifest", HUMAN, ADMINS, {**CREW, "hermes_version": "1"},
        "fleet manifest create --team crew --hermes-version 1"),
    ("list_manifests", LEDGER, MEMBERS, CREW, "fleet manifest list --team crew"),
    ("get_manifest", LEDGER, MEMBERS, MANIFEST, NO_COMMAND),
    ("evaluate_manifest", HUMAN, ADMINS, {**MANIFEST, "passed": True, "uri": "here"},
        "fleet manifest evaluate {sha256} --team crew --passed --uri here"),
    ("start_rollout", HUMAN, ADMINS, {**MANIFEST, "canary": "member"},
        "fleet rollout start {sha256} --team crew --canary member"),
    ("promote_rollout", HUMAN, ADMINS, ROLLING, "fleet rollout promote --team crew"),
    ("pause_rollout", HUMAN, ADMINS, {**ROLLING, "paused": True},
        "fleet rollout pause --team crew"),
    ("roll_back_rollout", HUMAN, ADMINS, ROLLING, "fleet rollout rollback --team crew"),
    ("get_costs", LEDGER, MEMBERS, CREW, "fleet cost --team crew"),
    ("get_retention", HUMAN, ADMINS, CREW, "fleet retention --team crew"),
    ("prune", HUMAN, ADMINS, CREW, "fleet prune --team crew"),

    # Orchestrators, and their bookkeeping
    ("create_throwaway_tenant", NO_KEY, NOBODY, {}, NO_COMMAND),
    ("create_throwaway_person", NO_KEY, NOBODY, {}, NO_COMMAND),
    ("remove_throwaways", NO_KEY, NOBODY, {}, NO_COMMAND),
    ("register_orchestrator", NO_KEY, NOBODY, {"url": "http://127.0.0.1:8421"}, NO_COMMAND),
    ("list_orchestrators", NO_KEY, NOBODY, {}, "orchestrator list"),
    ("revoke_orchestrator", NO_KEY, NOBODY, {"id": "key_0"}, "orchestrator revoke {id}"),
    ("get_reach", RELAYED, EVERYONE, {}, NO_COMMAND, TOOL),
    ("open_inquiry", RELAYED, EVERYONE, {"context_id": "c", **SAID, **DONE}, NO_COMMAND, TOOL),
    ("open_inquiry", RELAYED, ADMINS,
        {"context_id": "c", **SAID, "step": "CAPTURE_STEP"}, NO_COMMAND, TOOL),
    ("resume_inquiry", RELAYED, THEIR_OWN, INQUIRY | SAID, NO_COMMAND, TOOL),
    ("advance_inquiry", RELAYED, THEIR_OWN,
        {"id": "HELD_INQUIRY", "lease": "LEASE", **DONE}, NO_COMMAND, TOOL),
    ("get_inquiry", RELAYED, THEIR_OWN, INQUIRY, NO_COMMAND, TOOL),
    ("list_inquiries", RELAYED, EVERYONE, {}, NO_COMMAND, TOOL),
    ("cancel_inquiry", RELAYED, THEIR_OWN, INQUIRY, NO_COMMAND, TOOL),
    ("check_push", RELAYED, EVERYONE, WEBHOOK, NO_COMMAND, TOOL),
    ("set_push", RELAYED, THEIR_OWN, {"inquiry": "INQUIRY", **WEBHOOK}, NO_COMMAND, TOOL),
    ("list_pushes", RELAYED, THEIR_OWN, {"inquiry": "INQUIRY"}, NO_COMMAND, TOOL),
    ("delete_push", RELAYED, THEIR_OWN, {"inquiry": "INQUIRY", "id": "hook"}, NO_COMMAND, TOOL),
    ("deliver_push", NO_KEY, NOBODY, {"number": 1}, NO_COMMAND),

    # Who sees the views, who is named in them, and the audit log
    ("grant_access", HUMAN, ADMINS, {**CREW, "person": "guest"}, "team grant crew guest"),
    ("revoke_access", HUMAN, ADMINS, {**CREW, "person": "READER"}, "team revoke crew {person}"),
    ("list_grants", HUMAN, ADMINS, CREW, "team grants crew"),
    ("set_view_access", HUMAN, OWNERS, {**VIEWED, "closed": True}, "team close-views crew"),
    ("get_naming", HUMAN, THEIR_OWN, MEMBER, NO_COMMAND),
    ("set_naming", HUMAN, THEIR_OWN, {**MEMBER, "named": False}, "team opt-out member"),
    ("list_audit", HUMAN, EVERYONE, {"limit": 5}, "audit list --limit 5"),  # Each sees their part.
    ("export_audit", HUMAN, EVERYONE, {"operation": "get_naming"},
        "audit export --operation get_naming"),
    ("get_audit_head", NO_KEY, NOBODY, {}, "audit head"),
    ("verify_audit", NO_KEY, NOBODY, {}, "audit verify"),

    # A person's data, and the whole store's
    ("export_person", HUMAN, THEIR_OWN, MEMBER, "export member"),
    ("erase_person", HUMAN, THEIR_OWN, {**MEMBER, "dry_run": True}, "erase member --dry-run"),
    ("readmit_handle", NO_KEY, NOBODY, {"handle": "gone"}, "person readmit gone"),
    ("back_up", NO_KEY, NOBODY, {"path": "/absent/a"}, "backup {path}"),
    ("restore", NO_KEY, NOBODY, {"path": "/absent/a"}, "restore {path}"),
)]
# fmt: on
