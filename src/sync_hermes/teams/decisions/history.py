"""Queries the decision log, with filters and a search by meaning and by words."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Row, func, or_, select

from sync_hermes.access.call import Call
from sync_hermes.access.directory import has_handle
from sync_hermes.access.tables import people
from sync_hermes.api import decisions as api
from sync_hermes.api.decisions import Outcome, Standing
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.quoting import quoted
from sync_hermes.core.text import count_of, fold
from sync_hermes.people.signals.store import vectors_in
from sync_hermes.teams.decisions import export, store
from sync_hermes.teams.decisions.extraction.phrases import content_of
from sync_hermes.teams.decisions.tables import decision_log as log
from sync_hermes.teams.decisions.tables import decision_outcomes, decision_participants

OUTCOME_DUE_AFTER = timedelta(days=30)
MOST_SEARCHED = 20_000  # A search covers this many of the latest decisions that pass the filters.

_RELEVANT = 0.3


def query_history(embedder: Embedder, call: Call, query: api.HistoryQuery) -> api.DecisionHistory:
    ids = _matching(embedder, call, query)
    found = store.load(call.db, ids[query.offset :][: query.limit])
    waiting = select(func.count()).select_from(log).filter_by(team_id=call.team.id)
    candidates = call.db.execute(waiting.filter_by(standing=Standing.CANDIDATE)).scalar_one()
    summary = _summary(found[:1] if not query.offset else [], len(ids), bool(query.search))
    if candidates and query.standing is None:
        summary += f" Left out: {count_of(candidates, 'candidate')} that no admin has confirmed."
    return api.DecisionHistory(
        summary=summary, decisions=found, total=len(ids), candidates=candidates
    )


def export_decisions(embedder: Embedder, call: Call, query: api.ExportQuery) -> api.DecisionExport:
    found = store.load(call.db, _matching(embedder, call, query))
    content = (
        export.as_csv(found)
        if query.format == "csv"
        else export.as_markdown(call.team.handle, found)
    )
    return api.DecisionExport(format=query.format, content=content, decisions=len(found))


def _matching(embedder: Embedder, call: Call, filters: api.Filters) -> list[int]:
    listed = select(log.c.id).where(*_conditions(call, filters))
    listed = listed.order_by(log.c.decided_on.desc(), log.c.id.desc())
    if not filters.search:
        return list(call.db.scalars(listed))
    searched = listed.add_columns(*log.c["vector", "text", "rationale", "quote", "category"])
    return _ranked(embedder, filters.search, call.db.execute(searched.limit(MOST_SEARCHED)).all())


def _ranked(embedder: Embedder, search: str, rows: Sequence[Row[*tuple[Any, ...]]]) -> list[int]:
    """Returns relevant ids, best first, by embedding and shared words. Rare words count more."""
    if not rows:
        return []
    [meaning] = embedder.embed([search])
    by_meaning = vectors_in(b"".join(row.vector for row in rows)) @ meaning
    wanted = sorted(content_of(search))[:50]
    contents = (content_of(" ".join(filter(None, row[2:]))) for row in rows)
    holds = np.array([[word in content for word in wanted] for content in contents], bool)
    rarity = np.log(1 + len(rows) / holds.sum(axis=0).clip(1))
    by_words = holds @ rarity / max(rarity.sum(), 1e-9)
    order = np.argsort(-(by_meaning + by_words / 2), kind="stable")
    return [rows[at].id for at in order if max(by_meaning[at], by_words[at] * 0.7) >= _RELEVANT]


def _conditions(call: Call, filters: api.Filters) -> list[ColumnElement[bool]]:
    in_team = log.c.team_id == call.team.id
    where = [in_team]
    if filters.standing != "all":
        standing = (
            [filters.standing] if filters.standing else [Standing.CONFIRMED, Standing.SUPERSEDED]
        )
        where.append(log.c.standing.in_(standing))
    if filters.since:
        where.append(log.c.decided_on >= filters.since)
    if filters.until:
        where.append(log.c.decided_on <= filters.until)
    if filters.id:
        where.append(log.c.id == filters.id)
    if filters.meeting:
        where.append(log.c.meeting_id == filters.meeting)
    if filters.category:
        spellings = call.db.scalars(select(log.c.category).where(in_team).distinct())
        where.append(
            log.c.category.in_([s for s in spellings if s and fold(s) == fold(filters.category)])
        )
    if filters.participant:
        folded, parts = fold(filters.participant), decision_participants
        theirs = select(parts.c.decision_id).outerjoin_from(parts, people)
        is_named = or_(parts.c.folded == folded, has_handle(call, folded))
        where.append(log.c.id.in_(theirs.where(is_named)))

    tags = decision_outcomes
    latest = select(tags).where(tags.c.decision_id == log.c.id).order_by(tags.c.id.desc()).limit(1)
    outcome, tagged_at = (
        latest.with_only_columns(c).scalar_subquery() for c in tags.c["outcome", "at"]
    )
    if filters.outcome:
        where.append(func.coalesce(outcome, "none") == filters.outcome)
    if filters.due:
        since = call.at - OUTCOME_DUE_AFTER
        ripe = or_(
            log.c.due_on <= call.at.date(),
            log.c.due_on.is_(None) & (log.c.decided_on <= since.date()),
        )
        put_off = (outcome == Outcome.TOO_EARLY) & (tagged_at <= since)
        where += [log.c.standing == Standing.CONFIRMED, or_(outcome.is_(None) & ripe, put_off)]
    return where


def _summary(first: Sequence[api.Decision], total: int, searched: bool) -> str:
    if not total:
        return "No decision in the log matches."
    matching = count_of(total, "decision matches", "decisions match")
    if not first:
        return f"{matching}."
    [one] = first
    standing = "" if one.standing is Standing.CONFIRMED else f", {one.standing}"
    outcome = (
        f"outcome {one.outcome.outcome.replace('_', ' ')}" if one.outcome else "no outcome yet"
    )
    which = "closest" if searched else "latest"
    facts = f"{one.decided_on}{standing}, {outcome}"
    return f"{matching}; the {which} is {quoted(one.text, 40)} ({facts})."
