"""Costs, budgets and retention."""

import json
from datetime import UTC, datetime

from sync_hermes.api.captures import CAPTURE_DECISION, GET_CAPTURE
from sync_hermes.api.evaluation import REPLAY_CHOICES
from sync_hermes.api.fleet.costs import GET_COSTS, GET_PERIODS, PRUNE
from sync_hermes.api.fleet.messages import ACKNOWLEDGE_MESSAGES, LIST_MESSAGES, SEND_MESSAGE
from sync_hermes.api.fleet.work import FILE_OUTPUT
from sync_hermes.api.ledger.waiting import DISMISS_WAITING
from sync_hermes.api.ledger.work import FAIL_TASK, SUBMIT_TASK
from sync_hermes.core.settings import LlmSettings
from tests.support.console import Visitor
from tests.support.fleet import roster, spent
from tests.support.samples import row
from tests.support.scripted_model import scripted_model
from tests.support.site import command
from tests.support.work import claim, create

DAY = 86_400


def money(fleet, by):
    return {line.name: line.money for line in fleet.call(GET_COSTS, by=by).lines}


def test_costs_add_up_by_task_agent_and_team_and_an_unknown_price_stays_unknown(fleet):
    one, other = create(fleet.boss).id, create(fleet.boss).id
    growing = spent(task=one, usd=1)
    fleet.check_in("ada", run=growing)
    fleet.check_in("ada", run=growing | {"tokens_in": 3_000, "usd": 3, "has_ended": True})
    fleet.check_in("bo", run=growing | {"usd": 0.5})
    fleet.check_in("bo", run=spent(task=other))
    fleet.check_in("cy", run=spent(task=other))

    assert money(fleet, "task") == {one: "$3.50", other: "unknown"}
    assert money(fleet, "agent") == {"ada": "$3.00", "bo": "$0.5000 + unknown", "cy": "unknown"}
    team = fleet.call(GET_COSTS).team
    assert (team.tokens_in, team.usd, team.unpriced_tokens) == (6_000, 3.5, 2_000)
    assert "$3.50 + unknown" in command("fleet", "cost", "--team", "crew").stdout


def test_the_dearest_task_is_shown_however_few_tokens_it_used(fleet):
    dear, unpriced, *cheap = (create(fleet.boss).id for _ in range(13))
    fleet.check_in("ada", run=spent(10, task=dear, usd=40))
    fleet.check_in("ada", run=spent(9_000, task=unpriced))
    for task in cheap:
        fleet.check_in("ada", run=spent(task=task, usd=0.01, has_ended=True))

    page = Visitor.signed_in(fleet.site, "boss").open("/teams/crew/fleet")

    shown = [link.removeprefix("/tasks/") for link in page.links() if link.startswith("/tasks/")]
    assert (shown[0], shown[-1], len(shown)) == (dear, unpriced, 11)
    by_cost = list(money(fleet, "task"))
    assert (by_cost[0], by_cost[-1]) == (dear, unpriced)
    assert fleet.call(GET_COSTS, by="task", order="tokens").lines[0].name == unpriced


def test_what_our_own_llm_client_uses_is_the_teams_cost(fleet):
    fleet.apply(roster("ada", prices={"scripted": {"input": 2, "output": 0}}))
    with scripted_model() as model:
        model.usage = {"prompt_tokens": 500_000, "completion_tokens": 7, "total_tokens": 500_007}
        model.otherwise = json.dumps({"decisions": []})
        site = fleet.site.beside(llm=LlmSettings(f"http://127.0.0.1:{model.port}/v1", "scripted"))
        asked = site.operator.call(CAPTURE_DECISION, team="crew", transcript="Ada: Go.\nBo: Yes.")
        site.service.jobs.run_due()

    assert fleet.call(GET_CAPTURE, id=asked.id).state == "completed"
    assert money(fleet, "agent") == {None: f"${len(model.requests)}.00"}


def test_a_budget_warns_and_then_stops_new_work_until_the_next_month(fleet):
    declared = roster("ada", "bo", "cy", budget={"usd": 10, "tokens": 10**9})
    declared["agents"]["cy"]["budget"] = {"tokens": 1_000}
    fleet.apply(declared)
    fleet.site.clock.stop()
    for _ in range(4):
        create(fleet.boss)

    def gets_work(name, run=None):
        orders = fleet.check_in(name, run=run, wants_work=True)
        return bool(orders.task), bool(orders.notice)

    assert gets_work("cy", spent(usd=1)) == (False, True)
    assert gets_work("ada", spent(usd=6)) == (True, False)
    assert gets_work("ada", spent(usd=1)) == (True, True)
    assert "$8.00 of $10.00" in fleet.waiting()["budget", "team"]
    assert (gets_work("ada", spent(usd=2)), gets_work("bo")) == ((False, True),) * 2

    fleet.site.clock.advance(32 * DAY)
    assert gets_work("cy") == (True, False)


def test_a_budget_in_money_warns_of_what_it_cannot_see(fleet):
    fleet.apply(roster("ada", budget={"usd": 10}))
    create(fleet.boss)

    assert "missing price" in fleet.check_in("ada", run=spent(), wants_work=True).notice


def test_pruning_has_a_dry_run_and_spares_open_work_and_the_audit_log(fleet):
    site, ada, bo = fleet.site, fleet.agents["ada"], fleet.agents["bo"]

    def produce(**terms):
        task, lease = claim(ada, create(fleet.boss, **terms))
        ada.call(FILE_OUTPUT, id=task.id, lease=lease, text="42", kind="log", summary="42")
        return ada.call(SUBMIT_TASK, id=task.id, lease=lease).id

    def tell(kind="status", is_read=True, **more):
        sent = ada.call(SEND_MESSAGE, team="crew", to="bo", kind=kind, text="Hi.", **more)
        if is_read:
            bo.call(ACKNOWLEDGE_MESSAGES, team="crew", ids=[sent.id])
        return sent.id

    _, needed, unreviewed = (produce(requires_review=review) for review in (False, False, True))
    create(fleet.boss, depends_on=[needed])
    _, *kept = tell(), tell(is_read=False), tell(task=unreviewed), tell("question")
    times = ["2020-01-01", "2020-01-02", datetime.now(UTC).isoformat()]
    site.record([row(scenario=f"s{n}", decided_at=at) for n, at in enumerate(times)])
    fleet.call(CAPTURE_DECISION, transcript="Ada: Hi.\nBo: Hello.", decisions=[])
    site.service.jobs.run_due()
    site.clock.advance(3 * DAY)
    before, rows = site.sql("SELECT * FROM task_outputs"), site.sql("SELECT * FROM audit_log")
    periods = {"transcripts": 2, "outputs": 2, "messages": 2, "snapshots": 100}
    due = {"transcripts": 1, "outputs": 1, "messages": 1, "snapshots": 2}

    assert fleet.call(PRUNE, **periods, dry_run=True).deleted == due
    assert (site.sql("SELECT * FROM task_outputs"), fleet.call(GET_PERIODS).outputs) == (
        before,
        None,
    )
    assert fleet.call(PRUNE, **periods).deleted == due

    assert {f"t{id_}" for (id_,) in site.sql("SELECT task_id FROM task_outputs")} == {
        needed,
        unreviewed,
    }
    assert [
        one.id for one in bo.call(LIST_MESSAGES, team="crew", acknowledged=True).messages
    ] == kept
    assert set(rows) <= set(site.sql("SELECT * FROM audit_log"))
    site.record([row(scenario="later")])
    site.service.jobs.run_due()
    assert set(fleet.call(REPLAY_CHOICES).pending.values()) == {0}
    assert site.sql("SELECT count(*) FROM snapshots") == [(2,)]

    site.clock.advance(200 * DAY)
    assert "prune" in [task.job for task in site.service.jobs.run_due()]
    assert site.sql("SELECT count(*) FROM snapshots") == [(0,)]
    assert fleet.call(PRUNE, outputs="forever").periods.outputs is None


def test_pruning_spares_a_failed_task_until_it_is_dismissed_and_strands_no_question(fleet):
    ada, bo = fleet.agents["ada"], fleet.agents["bo"]
    first, lease = claim(ada, create(fleet.boss, requires_review=False))
    ada.call(FILE_OUTPUT, id=first.id, lease=lease, text="42", kind="log", summary="42")
    ada.call(SUBMIT_TASK, id=first.id, lease=lease)
    second, lease = claim(ada, create(fleet.boss, depends_on=[first.id]))
    ada.call(FAIL_TASK, id=second.id, lease=lease, error="No disk.", permanent=True)
    asked = ada.call(SEND_MESSAGE, team="crew", to="bo", kind="question", text="Which?").id
    told = bo.call(SEND_MESSAGE, team="crew", to="ada", kind="answer", text="This.", answers=asked)
    ada.call(ACKNOWLEDGE_MESSAGES, team="crew", ids=[told.id])

    def pruned():
        deleted = fleet.call(PRUNE, outputs=0, messages=0).deleted
        return deleted["outputs"], deleted["messages"]

    assert pruned() == (0, 0)
    fleet.boss.call(DISMISS_WAITING, ids=[second.id])
    bo.call(ACKNOWLEDGE_MESSAGES, team="crew", ids=[asked])
    assert pruned() == (1, 2)
