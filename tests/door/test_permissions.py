"""Every route, as every kind of caller. A route that is missing here fails the first test."""

import pytest

from sync_hermes.api.access import CREATE_KEY
from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.registry import OPERATIONS
from sync_hermes.app.service import handlers
from tests.support.samples import CAUTIOUS, THRIFTY, row, rows_of
from tests.support.site import call_tool

CALLERS = ("anonymous", "other tenant", "outsider", "agent", "member", "admin")

# Calls about the team `crew` or its `member`, with the status for each of CALLERS. The other
# tenant has a `crew` too, which that caller is not in.
EXPECTED = {
    "get_profile": ({"person": "member"}, (401, 404, 404, 200, 200, 404)),
    "get_recent_decisions": ({"person": "member"}, (401, 404, 404, 200, 200, 404)),
    "list_choices": ({"person": "member"}, (401, 404, 404, 200, 200, 404)),
    "submit_feedback": ({"read_id": "READ", "useful": True}, (401, 404, 404, 200, 200, 404)),
    "list_feedback": ({"person": "member"}, (401, 404, 404, 403, 200, 404)),
    "record_choices": ({"team": "crew", "choices": [row()]}, (401, 404, 404, 403, 200, 403)),
    "delete_choice": ({"id": "CHOICE"}, (401, 404, 404, 403, 200, 404)),
    "get_identity": ({}, (401, 200, 200, 200, 200, 200)),
    "add_member": ({"team": "crew", "person": "new"}, (401, 404, 404, 403, 403, 200)),
    "list_members": ({"team": "crew"}, (401, 404, 404, 403, 200, 200)),
    "list_teams": ({}, (401, 200, 200, 403, 200, 200)),
    "create_key": ({"person": "member"}, (401, 404, 404, 403, 200, 404)),
    "list_keys": ({"person": "member"}, (401, 404, 404, 403, 200, 404)),
    "revoke_key": ({"id": "KEY"}, (401, 404, 404, 403, 200, 404)),
    "list_audit": ({}, (401, 200, 200, 403, 200, 200)),
}
ROUTED = [operation for operation in OPERATIONS if operation.route]


def test_every_operation_has_a_handler_and_every_route_an_expectation(sqlite_site):
    handled = [handler.operation.name for handler in handlers(sqlite_site.settings)]

    assert sorted(handled) == sorted({operation.name for operation in OPERATIONS})
    assert {operation.name for operation in ROUTED} == EXPECTED.keys()


def send(client, route, arguments):
    path = route.path.format(**arguments)
    rest = {name: value for name, value in arguments.items() if name not in route.path_arguments}
    return client.request(
        route.method, path, **{"json" if route.method == "POST" else "params": rest}
    )


@pytest.mark.parametrize("operation", ROUTED, ids=lambda operation: operation.name)
def test_each_caller_gets_what_the_rule_allows_and_is_audited(site, operation):
    other = site.beside(tenant="other")
    other.record([row()])
    site.record([row()])
    clients = [
        site.http(),
        other.member("stranger", "owner", team="theirs"),
        site.member("outsider", "owner", team="elsewhere"),
        site.member("member", human=False),
        site.member("member"),
        site.member("admin", "admin"),
    ]
    real = {
        "READ": site.profile("member").read_id,
        "CHOICE": site.operator.call(LIST_CHOICES, person="member").choices[0].id,
        "KEY": site.operator.call(CREATE_KEY, person="member").id,
    }
    template, statuses = EXPECTED[operation.name]
    arguments = {name: real.get(str(value), value) for name, value in template.items()}
    [(rows_before,)] = site.sql("SELECT count(*) FROM audit_log")

    # The member goes last, since their delete would hide another's.
    order = sorted(range(len(CALLERS)), key=lambda index: CALLERS[index] == "member")
    got = {CALLERS[i]: send(clients[i], operation.route, arguments).status_code for i in order}

    assert got == dict(zip(CALLERS, statuses, strict=True))
    assert site.sql("SELECT count(*) FROM audit_log") == [(rows_before + len(CALLERS),)]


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
