"""Records rows in one transaction, whether they come from a file, a call or a saved source."""

from collections.abc import Sequence

from sync_hermes.access import handle_trust, permissions
from sync_hermes.access.call import Call
from sync_hermes.api.access_rules import Role
from sync_hermes.api.choice_table import (
    MAX_RATIONALE_CHARACTERS,
    MAX_TEXTS,
    BadRow,
    ChoiceRow,
    refuse,
)
from sync_hermes.api.choices import MAX_MARKS, Recorded
from sync_hermes.core.errors import Forbidden, TooLarge
from sync_hermes.core.text import count_of, fold
from sync_hermes.people.choices import newcomers, pending, store
from sync_hermes.people.choices.aliases import with_current_handles
from sync_hermes.people.choices.exclusions import (
    drop_rows,
    without_the_deleted,
    without_the_erased,
    without_the_removed,
)
from sync_hermes.people.choices.marks import doubtful_rows
from sync_hermes.people.choices.models import Learner, Plan, RecordFlags, Stored
from sync_hermes.people.choices.own_answers import check_none_asked
from sync_hermes.people.choices.pending import rows_to_accept
from sync_hermes.people.choices.planning import EditRights, plan_rows


def record(
    call: Call, team: str, rows: Sequence[ChoiceRow], learner: Learner, flags: RecordFlags
) -> Recorded:
    def planned(role: Role) -> Plan:
        plan = _plan(call, role, rows, flags)
        if plan.lookalikes:
            raise newcomers.refuse_lookalikes(plan.lookalikes)
        return plan

    # Plan twice: first without the lock, to fail early and do the slow text analysis while others
    # can still write, and then under the lock, against what is stored by then.
    learner.study(planned(_expected_role(call, team)))
    plan = planned(permissions.authorize_or_create_team(call, team, Role.MEMBER))
    learner.learn(store.save(call, plan))
    return _outcome_of(plan)


def preview(call: Call, team: str, rows: Sequence[ChoiceRow], flags: RecordFlags) -> Recorded:
    """Returns what `record` would report, without locking, writing or analysing any text."""
    return _outcome_of(_plan(call, _expected_role(call, team), rows, flags))


def _expected_role(call: Call, team: str) -> Role:
    """Returns the caller's role in the team, or owner if the call will create the team."""
    return permissions.authorize_team(call, team) if call.target.team else Role.OWNER


def _plan(call: Call, role: Role, rows: Sequence[ChoiceRow], flags: RecordFlags) -> Plan:
    unerased = without_the_erased(call, newcomers.with_names_settled(rows, flags.names))
    _check_may_record(call, role, unerased.rows)
    rows, notes = with_current_handles(call, unerased.rows)
    of_members = without_the_removed(call, rows)
    rows, unvouched = _without_the_unvouched(call, of_members.rows)
    stored = _stored(call, {row.scenario_id for row in rows})
    undeleted = without_the_deleted(call, rows, stored, on_purpose=flags.on_purpose)
    kept = undeleted.rows
    plan = plan_rows(
        kept, stored, _rights_of(call, role), flags.reword, call.at, rows_to_accept(call, kept)
    )
    plan.unchanged += len(rows) - len(kept)
    plan.bad_rows = sorted(plan.bad_rows + unvouched, key=lambda bad: bad.line)
    check_none_asked(call, plan, stored)
    if plan.bad_rows and not flags.skip_bad:
        raise refuse(plan.bad_rows, good=len(of_members.rows) - len(plan.bad_rows))
    if call.caller.person:
        _check_texts(plan)
    plan.notes += [*unerased.notes, *notes, *of_members.notes, *undeleted.notes]
    plan.marks += [*unerased.marks, *of_members.marks, *undeleted.marks]
    _review_people(call, plan, kept, flags)
    if asked := {who for who, _ in plan.pending}:
        plan.notes.append(
            f"The rows of {count_of(len(asked), 'person', 'people')} count once each has accepted "
            "them, in the console or with `sync-hermes choice accept`. Nobody is asked twice."
        )
    return plan


def _review_people(call: Call, plan: Plan, rows: Sequence[ChoiceRow], flags: RecordFlags) -> None:
    known = newcomers.known_people(call, rows, everyone=flags.check_names)
    plan.newcomers = newcomers.newcomers_among(call, plan.people, known)
    if flags.check_names:
        plan.lookalikes = newcomers.lookalikes_among(plan.newcomers, known, flags.names)
    plan.marks += doubtful_rows(rows, {*known, *plan.people}, call.at)


def _check_texts(plan: Plan) -> None:
    options = {one for ref in plan.changed_scenarios for one in plan.scenarios[ref].options}
    options.update(answer.choice for answer in plan.writes.values())
    rationales = {answer.rationale for answer in plan.writes.values()}
    texts = len(plan.changed_scenarios) + len(options) + len(rationales - {""})
    if texts > MAX_TEXTS or sum(map(len, rationales)) > MAX_RATIONALE_CHARACTERS:
        raise TooLarge(
            f"Nothing was recorded. One call may bring {MAX_TEXTS:,} different questions, options "
            f"and rationales, with {MAX_RATIONALE_CHARACTERS:,} characters of rationales. "
            "Send it in parts, or let the operator import it."
        )


def _outcome_of(plan: Plan) -> Recorded:
    return Recorded(
        choices=len(plan.writes) + plan.unchanged + len(plan.pending),
        people=len(plan.people),
        scenarios=len(plan.scenarios),
        added=len(plan.writes) - len(plan.replaced),
        updated=len(plan.replaced),
        unchanged=plan.unchanged,
        pending=len(plan.pending),
        skipped=plan.bad_rows,
        notes=plan.notes,
        new_people=plan.newcomers,
        lookalikes=plan.lookalikes,
        marks=sorted(plan.marks, key=lambda one: one.line)[:MAX_MARKS],
    )


def _rights_of(call: Call, role: Role) -> EditRights:
    if call.caller.person is None:
        return EditRights.WORDING
    return EditRights.DETAILS if role.covers(Role.ADMIN) else EditRights.NOTHING


def _stored(call: Call, refs: set[str]) -> dict[str, Stored]:
    """Loads the scenarios with these refs, including those that only a pending row describes."""
    if (team := call.target.team) is None:
        return {}
    stored = store.load(call.db, team.id, refs)
    described = pending.scenarios_named(call.db, team.id, refs - stored.keys())
    return stored | {ref: Stored(scenario, {}) for ref, scenario in described.items()}


def _check_may_record(call: Call, role: Role, rows: Sequence[ChoiceRow]) -> None:
    if role.covers(Role.ADMIN):
        return
    if refused := permissions.cannot_speak_for(call, role, dict.fromkeys(r.person for r in rows)):
        names = ", ".join(refused[:5]) + (f" and {len(refused) - 5:,} more" if refused[5:] else "")
        raise Forbidden(
            f"Nothing was recorded: you may not record for {names}. A member records only their "
            "own choices. An admin can record for others, and the operator can import them."
        )


def _without_the_unvouched(
    call: Call, rows: Sequence[ChoiceRow]
) -> tuple[Sequence[ChoiceRow], list[BadRow]]:
    """Refuses rows for handles that nobody has vouched for.

    Whoever holds such a handle could read these reasons, and would join the team.
    """
    if not (doubtful := handle_trust.untrusted_handles(call)):
        return rows, []
    refused = [
        BadRow(line=row.line or position, cause=handle_trust.refusal_text(row.person))
        for position, row in enumerate(rows, 1)
        if fold(row.person) in doubtful
    ]
    return drop_rows(rows, lambda row: fold(row.person) in doubtful), refused
