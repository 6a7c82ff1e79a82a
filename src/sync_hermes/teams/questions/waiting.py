"""Lists the questions that wait for a person to answer, reveal or close them."""

from datetime import timedelta

from sync_hermes.access import membership
from sync_hermes.access.call import Call
from sync_hermes.api.ledger.waiting import WaitingItem
from sync_hermes.api.questions import Stage
from sync_hermes.core.quoting import quoted
from sync_hermes.teams.questions import store
from sync_hermes.teams.questions.store import QuestionRow
from sync_hermes.teams.questions.tables import questions

_REMIND_FOR = timedelta(days=3)  # Changing an answer is optional, so the reminder expires.


def waiting(call: Call, limit: int, offset: int) -> tuple[list[WaitingItem], int]:
    run = set(call.db.scalars(membership.teams_run_by(call.person)))
    listed = store.with_counts(call.person.id).where(
        store.IS_OPEN, questions.c.team_id.in_(membership.teams_of(call.person))
    )
    items = [
        WaitingItem(
            id=f"q{asked.id}",
            kind="ask",
            team=asked.team,
            since=asked.revealed_at or asked.asked_at,
            text=f"{need.format(quoted(asked.question, 20))} `sync-hermes question list` "
            "shows it, as does the console.",
            memory_writeback=None,
        )
        for asked in call.db.execute(listed.order_by(questions.c.id.desc()))
        if (need := _need(call, asked, is_admin=asked.team_id in run))
    ]
    return items[offset:][:limit], len(items)


def _need(call: Call, asked: QuestionRow, is_admin: bool) -> str | None:
    if asked.stage == Stage.DISCUSSING:
        if is_admin:
            return "The answers to {} are out. Close it once the team has discussed them."
        if call.at < asked.revealed_at + _REMIND_FOR:
            return "The answers to {} are out. You may change yours."
    elif not asked.has_own_answer:
        return "Your team is asked {}, and only you can give your answer."
    elif asked.answered == asked.members and (is_admin or asked.asker_id == call.person.id):
        return "Everyone has answered {}. Reveal the answers."
    return None
