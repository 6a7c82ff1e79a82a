"""Every route, as every kind of caller. A route that is missing here fails the first test."""

from sync_hermes.api.access import ADD_MEMBER, CREATE_KEY
from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.ledger.origins import REGISTER_INSTANCE
from sync_hermes.api.ledger.tasks import CANCEL_TASK
from sync_hermes.api.ledger.work import ASK_ON_TASK
from sync_hermes.api.ledger.workflows import START_WORKFLOW
from sync_hermes.api.profiles import DISPUTE_SIGNAL
from sync_hermes.api.registry import OPERATIONS
from sync_hermes.app.wiring import handlers
from sync_hermes.language.embedder import Embedder
from tests.support.samples import CAUTIOUS, THRIFTY, row, rows_of
from tests.support.site import call_tool
from tests.support.work import PLAN, claim, create, do

CALLERS = ("anonymous", "other tenant", "outsider", "agent", "ledger agent", "member", "admin")

# Calls about the team `crew`, its `member`, or what that member asked for, with the status for each
# of CALLERS. Both agents are the member's. The other tenant has a `crew` too, without that caller.
ANY_KEY = (401, 200, 200, 200, 200, 200, 200)
ANY_HUMAN = (401, 200, 200, 403, 403, 200, 200)
ANY_WORKER = (401, 200, 200, 403, 200, 200, 200)
THEIR_KEYS = (401, 404, 404, 200, 200, 200, 404)
THEIR_HUMAN = (401, 404, 404, 403, 403, 200, 404)
TEAM_HUMANS = (401, 404, 404, 403, 403, 200, 200)
TEAM_WORKERS = (401, 404, 404, 403, 200, 200, 200)
ADMINS = (401, 404, 404, 403, 403, 403, 200)
LEASE_HOLDER = (401, 404, 404, 403, 200, 200, 409)

MEMBER, CREW, TASK = {"person": "member"}, {"team": "crew"}, {"id": "OPEN"}
LEASED = {"id": "CLAIMED", "lease": "LEASE"}
RECORD = {"uri": "file:///log", "summary": "Done."}
EXPECTED = {
    "get_profile": (MEMBER, THEIR_KEYS),
    "get_recent_decisions": (MEMBER, THEIR_KEYS),
    "list_choices": (MEMBER, THEIR_KEYS),
    "submit_feedback": ({"read_id": "READ", "useful": True}, THEIR_KEYS),
    "list_feedback": (MEMBER, THEIR_HUMAN),
    "dispute_signal": ({**MEMBER, "signal": "thrift"}, THEIR_HUMAN),
    "withdraw_quote": ({**MEMBER, "quote": "QUOTE"}, THEIR_HUMAN),
    "list_corrections": (MEMBER, THEIR_HUMAN),
    "undo_correction": ({"id": "CORRECTION"}, THEIR_HUMAN),
    "score_texts": ({"texts": ["Too risky."]}, ANY_HUMAN),
    "record_choices": ({**CREW, "choices": [row()]}, (401, 404, 404, 403, 403, 200, 403)),
    "delete_choice": ({"id": "CHOICE"}, THEIR_HUMAN),
    "get_forecast": ({**MEMBER, "question": "Go?", "options": ["Yes", "No"]}, THEIR_KEYS),
    "predict_choices": ({**CREW, "rows": [row(scenario="new", options="Yes|No")]}, THEIR_KEYS),
    "get_agent_lift_for_user": (MEMBER, THEIR_KEYS),
    "evaluate_team": (CREW, ADMINS),
    "replay_choices": (CREW, TEAM_HUMANS),
    "set_context": ({**MEMBER, "text": "Likes tea."}, THEIR_HUMAN),
    "get_context": (MEMBER, THEIR_HUMAN),
    "delete_context": (MEMBER, THEIR_HUMAN),
    "get_identity": ({}, ANY_KEY),
    "add_member": ({**CREW, "person": "new"}, ADMINS),
    "remove_member": ({**CREW, "person": "colleague"}, ADMINS),
    "list_members": (CREW, TEAM_HUMANS),
    "list_teams": ({}, ANY_HUMAN),
    "create_key": (MEMBER, THEIR_HUMAN),
    "list_keys": (MEMBER, THEIR_HUMAN),
    "revoke_key": ({"id": "KEY"}, THEIR_HUMAN),
    "list_audit": ({}, ANY_HUMAN),
    "create_task": ({**CREW, "title": "Do it"}, TEAM_WORKERS),
    "get_task": (TASK, TEAM_WORKERS),
    "list_tasks": (CREW, TEAM_WORKERS),
    "review_task": ({"id": "SUBMITTED", "verdict": "approved"}, TEAM_WORKERS),
    "publish_task": ({"id": "UNPUBLISHED", **RECORD}, TEAM_WORKERS),
    "answer_task": ({"id": "ASKED", "answer": "Yes."}, TEAM_WORKERS),
    "cancel_task": (TASK, TEAM_WORKERS),
    "reopen_task": ({"id": "CANCELLED"}, TEAM_WORKERS),
    "assign_task": (TASK, TEAM_WORKERS),
    "prioritize_task": ({**TASK, "priority": 0}, TEAM_WORKERS),
    "block_task": ({**TASK, "blocker": "OPEN"}, TEAM_WORKERS),
    "unblock_task": ({"id": "BLOCKED", "blocker": "BLOCKER"}, TEAM_WORKERS),
    "summarize_task": ({**TASK, "summary": "Fine."}, TEAM_WORKERS),
    "register_worker": ({}, ANY_WORKER),
    "report_health": ({"health": "healthy"}, ANY_WORKER),
    "list_workers": (CREW, TEAM_WORKERS),
    "claim_task": ({"task": "OPEN"}, TEAM_WORKERS),
    "heartbeat_task": (LEASED, LEASE_HOLDER),
    "add_task_evidence": ({**LEASED, **RECORD, "kind": "log"}, LEASE_HOLDER),
    "submit_task": ({**LEASED, "evidence": [{**RECORD, "kind": "log"}]}, LEASE_HOLDER),
    "fail_task": ({**LEASED, "error": "No."}, LEASE_HOLDER),
    "ask_on_task": ({**LEASED, "question": "Why?"}, LEASE_HOLDER),
    "start_workflow": ({**CREW, **PLAN}, TEAM_WORKERS),
    "get_workflow": ({"id": "WORKFLOW"}, TEAM_WORKERS),
    "list_workflows": (CREW, TEAM_WORKERS),
    "cancel_workflow": ({"id": "WORKFLOW"}, TEAM_WORKERS),
    "get_waiting": (MEMBER, THEIR_KEYS),
    "dismiss_waiting": ({"ids": ["t1"]}, ANY_KEY),
    "register_instance": ({"name": "laptop"}, ANY_WORKER),
    "bind_platform": (
        {"id": "INSTANCE", "platform": "slack", "channel_ref": "C1"},
        (401, 404, 404, 403, 200, 200, 404),
    ),
    "list_instances": ({}, ANY_WORKER),
    "import_tasks": (
        {
            **CREW,
            "source": "s",
            "tasks": [{"id": "a", "title": "A", "state": "open", "status": "o"}],
        },
        ADMINS,
    ),
}
CALLS_LOGGED = "SELECT count(*) FROM audit_log WHERE surface != 'job'"
ROUTED = [operation for operation in OPERATIONS if operation.route]


def test_every_operation_has_a_handler_and_every_route_an_expectation(sqlite_site):
    handled = [handler.operation.name for handler in handlers(sqlite_site.settings, Embedder())]

    assert sorted(handled) == sorted({operation.name for operation in OPERATIONS})
    assert {operation.name for operation in ROUTED} == EXPECTED.keys()


def send(client, route, arguments):
    path = route.path.format(**arguments)
    rest = {name: value for name, value in arguments.items() if name not in route.path_arguments}
    return client.request(
        route.method, path, **{"json" if route.method == "POST" else "params": rest}
    )


def things_of(site):
    """For each word in capitals above, a way to make a fresh thing of the member's."""
    member, colleague = site.agent("member"), site.agent("colleague")
    last = {}

    def a_choice():
        site.record([row()])
        return site.operator.call(LIST_CHOICES, person="member").choices[0].id

    def a_quote():
        site.record([row(scenario="quoted", rationale=THRIFTY[0])])
        return THRIFTY[0]

    def claimed():
        task, last["lease"] = claim(member, create(member))
        return task.id

    def asked():
        task, lease = claim(colleague, create(member))
        return colleague.call(ASK_ON_TASK, id=task.id, lease=lease, question="Why?").id

    def blocked():
        last["blocker"] = create(member).id
        return create(member, depends_on=[last["blocker"]]).id

    unreviewed = {"requires_publication": True, "requires_review": False}
    return {
        "READ": lambda: site.profile("member").read_id,
        "CHOICE": a_choice,
        "QUOTE": a_quote,
        "CORRECTION": lambda: site.operator.call(DISPUTE_SIGNAL, **MEMBER, signal="care").id,
        "KEY": lambda: site.operator.call(CREATE_KEY, person="member").id,
        "OPEN": lambda: create(member).id,
        "CLAIMED": claimed,
        "LEASE": lambda: last["lease"],
        "SUBMITTED": lambda: do(colleague, create(member)).id,
        "UNPUBLISHED": lambda: do(colleague, create(member, **unreviewed)).id,
        "ASKED": asked,
        "CANCELLED": lambda: member.call(CANCEL_TASK, id=create(member).id).id,
        "BLOCKED": blocked,
        "BLOCKER": lambda: last["blocker"],
        "WORKFLOW": lambda: member.call(START_WORKFLOW, **CREW, **PLAN).id,
        "INSTANCE": lambda: member.call(REGISTER_INSTANCE, name="laptop").id,
    }


def test_each_caller_gets_what_the_rule_allows_and_is_audited(site):
    other = site.beside(tenant="other")
    other.record([row()])
    things = things_of(site)
    clients = [
        site.http(),
        other.member("stranger", "owner", team="theirs"),
        site.member("outsider", "owner", team="elsewhere"),
        site.member("member", human=False),
        site.http(site.key("member", scopes=["ledger"])),
        site.member("member"),
        site.member("admin", "admin"),
    ]

    def status_of(client, operation):
        site.clock.advance(1)  # So that the anonymous caller is never throttled.
        site.operator.call(ADD_MEMBER, team="crew", person="colleague")
        template, _ = EXPECTED[operation.name]
        arguments = {k: things[v]() if str(v) in things else v for k, v in template.items()}
        [(rows,)] = site.sql(CALLS_LOGGED)
        status = send(client, operation.route, arguments).status_code
        assert site.sql(CALLS_LOGGED) == [(rows + 1,)], operation.name
        return status

    got = {op.name: tuple(status_of(client, op) for client in clients) for op in ROUTED}

    assert got == {name: statuses for name, (_, statuses) in EXPECTED.items()}


def test_what_is_not_yours_reads_like_what_does_not_exist(site):
    site.record([row("colleague")], team="hidden")
    member = site.member("member")

    def told(path, name):
        return member.get(path.format(name)).text.replace(name, "NAME")

    assert told("/team/{}/members", "hidden") == told("/team/{}/members", "absent")
    assert told("/profile?person={}", "colleague") == told("/profile?person={}", "absent")


def test_one_persons_key_never_yields_anothers_words(site):
    theirs = [f"{text[:-1]}, says Zanzibar." for text in CAUTIOUS]
    site.record(rows_of("colleague", theirs) + rows_of("owner", THRIFTY))
    site.record([row("colleague", "open", "Zanzibar as an answer"), row("owner", "open", "Mine")])
    colleague = site.member("colleague")
    read = colleague.get("/profile").json()
    colleague.post(
        "/feedback", json={"read_id": read["read_id"], "useful": 1, "comment": "Zanzibar"}
    )
    assert "Zanzibar" in read["context_block"]
    owner, key = site.member("owner", "owner"), site.key("owner")

    replies = []
    for arguments in ({}, {"person": "colleague"}, {"situation": "Go ahead with plan s1?"}):
        reads = [op for op in ROUTED if not op.writes]
        for operation in reads:
            team = dict.fromkeys(operation.route.path_arguments, "crew")
            replies.append(send(owner, operation.route, arguments | team).text)
        replies += [str(call_tool(site.url, key, o.tool_name, arguments)) for o in reads if o.tool]
    replies.append(owner.post("/choices", json={"team": "crew", "choices": [row("owner")]}).text)

    assert THRIFTY[0] in "".join(replies)
    assert "Zanzibar" not in "".join(replies)
