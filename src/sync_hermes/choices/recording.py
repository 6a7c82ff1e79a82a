"""Records rows, all or none, whether they come from a file, a call or a saved source."""

from collections.abc import Sequence

from sync_hermes.access import permissions
from sync_hermes.access.call import Call
from sync_hermes.api.choice_table import ChoiceRow, refuse
from sync_hermes.api.choices import Recorded
from sync_hermes.api.rules import Role
from sync_hermes.choices import store
from sync_hermes.choices.erased import without_the_erased
from sync_hermes.choices.models import Learner, Plan
from sync_hermes.choices.own_words import check_none_asked
from sync_hermes.choices.planning import Say, plan_rows
from sync_hermes.choices.renaming import under_present_handles
from sync_hermes.core.errors import Forbidden


def record(
    call: Call,
    team: str,
    rows: Sequence[ChoiceRow],
    learner: Learner,
    *,
    skip_bad: bool,
    reword: bool,
) -> Recorded:
    # Planned twice: first to refuse early and read the texts while others can still write,
    # then under the lock, against what is stored by then.
    learner.study(_plan(call, _role_ahead(call, team), rows, skip_bad, reword))
    role = permissions.enter_or_found_team(call, team, Role.MEMBER)
    plan = _plan(call, role, rows, skip_bad, reword)
    learner.learn(store.save(call, plan))
    return _outcome_of(plan)


def preview(
    call: Call, team: str, rows: Sequence[ChoiceRow], *, skip_bad: bool, reword: bool
) -> Recorded:
    """What `record` would say now. It takes no lock, and reads no text."""
    return _outcome_of(_plan(call, _role_ahead(call, team), rows, skip_bad, reword))


def _role_ahead(call: Call, team: str) -> Role:
    """Whoever founds a team will own it."""
    return permissions.enter_team(call, team) if call.target.team else Role.OWNER


def _plan(call: Call, role: Role, rows: Sequence[ChoiceRow], skip_bad: bool, reword: bool) -> Plan:
    rows, left_out = without_the_erased(call, rows)
    _check_whose(call, role, rows)
    rows, notes = under_present_handles(call, rows)
    known = call.target.team
    stored = store.load(call.db, known.id, {row.scenario_id for row in rows}) if known else {}
    plan = plan_rows(rows, stored, _say_of(call, role), reword, call.at)
    check_none_asked(plan, stored)
    if plan.bad_rows and not skip_bad:
        raise refuse(plan.bad_rows)
    plan.notes += left_out + notes
    return plan


def _outcome_of(plan: Plan) -> Recorded:
    return Recorded(
        choices=len(plan.writes) + plan.unchanged,
        people=len(plan.people),
        scenarios=len(plan.scenarios),
        added=len(plan.writes) - len(plan.replaced),
        updated=len(plan.replaced),
        unchanged=plan.unchanged,
        skipped=plan.bad_rows,
        notes=plan.notes,
    )


def _say_of(call: Call, role: Role) -> Say:
    if call.caller.person is None:
        return Say.WORDING
    return Say.DETAILS if role.covers(Role.ADMIN) else Say.NOTHING


def _check_whose(call: Call, role: Role, rows: Sequence[ChoiceRow]) -> None:
    handles = dict.fromkeys(row.person for row in rows)
    if not (refused := permissions.cannot_speak_for(call, role, handles)):
        return
    names = ", ".join(refused[:5]) + (f" and {len(refused) - 5:,} more" if refused[5:] else "")
    rule = (
        "An admin records only for people who never had a key or signed in, and are in no team "
        "beyond those that the admin runs"
        if role.covers(Role.ADMIN)
        else "A member records only their own choices"
    )
    raise Forbidden(
        f"Nothing was recorded: you may not record for {names}. {rule}. "
        "They can record their own, or the operator can import them."
    )
