"""Records token use and cost, and checks budgets. An unknown price is never counted as zero."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, RowMapping, Select, func, insert, select

from sync_hermes.access.call import Call, Handler
from sync_hermes.access.tables import people
from sync_hermes.api.fleet import costs as api
from sync_hermes.api.fleet.roster import Budget, Roster
from sync_hermes.api.fleet.work import RunReport
from sync_hermes.core.language import metering
from sync_hermes.core.sql import page_of, upsert
from sync_hermes.work.fleet import store
from sync_hermes.work.fleet.store import AgentRow
from sync_hermes.work.fleet.tables import usage
from sync_hermes.work.ledger.task import task_name

_TOKENS = usage.c.tokens_in + usage.c.tokens_out
_SUMS = (
    func.sum(usage.c.tokens_in).label("tokens_in"),
    func.sum(usage.c.tokens_out).label("tokens_out"),
    func.sum(usage.c.usd).label("usd"),
    func.sum(_TOKENS).filter(usage.c.usd.is_(None)).label("unpriced_tokens"),
)


def note_run(call: Call, agent: AgentRow, run: RunReport, task_id: int | None) -> None:
    if run.tokens_in or run.tokens_out:
        row = {
            "team_id": call.team.id,
            "run": f"{agent.person_id}:{run.id}",  # So no agent can overwrite another's row.
            "person_id": agent.person_id,
            "task_id": task_id,
            "at": call.at,
            **run.model_dump(include={"model", "tokens_in", "tokens_out", "usd"}),
        }
        upsert(call.db, usage, ["team_id", "run"], [row])


def metered(handler: Handler) -> Handler:
    """Wraps a handler, so that the service's own LLM use is charged to the call's team."""

    def run(call: Call, arguments: Any) -> Any:
        with metering.meter() as uses:
            reply = handler.run(call, arguments)
        if uses and (team := call.target.team):
            prices = store.roster_of(call.db, team.id).prices
            for number, use in enumerate(uses):
                price = prices.get(use.model)
                usd = price.of(use.tokens_in, use.tokens_out) if price else use.usd
                row = {"team_id": team.id, "run": f"{call.id}:{number}", "at": call.at}
                call.db.execute(insert(usage).values(row | vars(replace(use, usd=usd))))
        return reply

    return handler._replace(run=run)


def get_costs(call: Call, query: api.CostQuery) -> api.Costs:
    names: dict[str, ColumnElement[Any]] = {
        "agent": people.c.handle,
        "task": usage.c.task_id,
        "model": usage.c.model,
    }
    name, whole = names[query.by], _since(call, query.since)
    grouped = whole.add_columns(name.label("name")).outerjoin(people).group_by(name)
    by_cost = [func.sum(usage.c.usd).desc().nulls_last()] if query.order == "cost" else []
    listed = grouped.order_by(*by_cost, func.sum(_TOKENS).desc(), name)
    rows, total = page_of(call.db, listed, query.limit, query.offset)
    shown = task_name if query.by == "task" else str
    lines = [api.CostLine(**dict(_spent(r)), name=r["name"] and shown(r["name"])) for r in rows]
    return api.Costs(team=_spent(call.db.execute(whole).mappings().one()), lines=lines, total=total)


def spent_by_team(call: Call) -> api.Spent:
    return _spent(call.db.execute(_since(call)).mappings().one())


def spent_by(call: Call, agents: Sequence[AgentRow]) -> dict[int, api.Spent]:
    ids = [agent.person_id for agent in agents]
    theirs = _since(call).add_columns(usage.c.person_id).where(usage.c.person_id.in_(ids))
    rows = call.db.execute(theirs.group_by(usage.c.person_id)).mappings() if ids else ()
    return dict.fromkeys(ids, api.Spent()) | {row["person_id"]: _spent(row) for row in rows}


def budgets(call: Call, roster: Roster, agents: Sequence[AgentRow]) -> list[api.BudgetUse]:
    """Returns the use of the team's budget and these agents'. Runs no query without budgets."""
    uses = [_use(None, roster.budget, spent_by_team(call))] if roster.budget else []
    limited = {agent.person_id: (agent, it) for agent in agents if (it := _own(roster, agent))}
    spent = spent_by(call, [agent for agent, _ in limited.values()])
    return uses + [_use(agent.name, it, spent[id_]) for id_, (agent, it) in limited.items()]


def _own(roster: Roster, agent: AgentRow) -> Budget | None:
    declared = roster.agents.get(agent.name)
    return declared.budget if declared else None


def _use(agent: str | None, budget: Budget, spent: api.Spent) -> api.BudgetUse:
    tokens, shares, amounts = spent.tokens_in + spent.tokens_out, [0.0], []
    if budget.usd is not None:
        shares.append((spent.usd or 0) / budget.usd if budget.usd else 1)
        amounts.append(f"{spent.money} of ${budget.usd:,.2f}")
    if budget.tokens:
        shares.append(tokens / budget.tokens)
        amounts.append(f"{tokens:,} of {budget.tokens:,} tokens")
    # A budget in dollars alone cannot limit tokens that have no price.
    has_unpriced = bool(spent.unpriced_tokens and not budget.tokens)
    state: Literal["ok", "warning", "stopped"] = (
        "stopped"
        if max(shares) >= 1
        else "warning"
        if max(shares) >= budget.warn_at or has_unpriced
        else "ok"
    )
    text = f"{agent or 'The team'} has used {' and '.join(amounts) or spent.money} this month."
    if state == "stopped":
        text += " No new work starts until its budget is raised."
    elif has_unpriced:
        text += " Give the roster the missing price, or the budget a number of tokens."
    return api.BudgetUse(agent=agent, state=state, text=text)


def month_of(at: datetime) -> datetime:
    return at.replace(day=1, hour=0, minute=0, second=0, microsecond=0)


def _since(call: Call, since: datetime | None = None) -> Select[*tuple[Any, ...]]:
    its = usage.c.team_id == call.team.id
    return select(*_SUMS).select_from(usage).where(its, usage.c.at >= (since or month_of(call.at)))


def _spent(row: RowMapping) -> api.Spent:
    counts = {name: int(row[name] or 0) for name in ("tokens_in", "tokens_out", "unpriced_tokens")}
    usd = row["usd"] if counts["unpriced_tokens"] else row["usd"] or 0
    return api.Spent(**counts, usd=usd and round(usd, 8))
