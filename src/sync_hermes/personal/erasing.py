"""Erases a person. Their row goes, and with it all that hangs on it; the rest is done by hand."""

from dataclasses import replace

from sqlalchemy import and_, delete, exists, func, select, update

from sync_hermes.access import erasures, membership
from sync_hermes.access.call import Call, Target
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.tables import aliases, members, people, teams
from sync_hermes.api import personal as api
from sync_hermes.api.daos import IMPORT_SPACE
from sync_hermes.api.fleet.costs import PRUNE
from sync_hermes.api.rules import Role
from sync_hermes.api.sources import PULL_SOURCE
from sync_hermes.audit.tables import former_people
from sync_hermes.choices import store
from sync_hermes.choices.models import Change
from sync_hermes.choices.operations import NewLearner
from sync_hermes.choices.tables import choices, scenarios, sources
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Invalid, NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.text import count_of, fold, listed
from sync_hermes.daos.tables import snapshot_spaces
from sync_hermes.decisions import retention
from sync_hermes.forecasts.learner import fit_team
from sync_hermes.ledger.tables import schedules, tasks
from sync_hermes.personal import traces
from sync_hermes.personal.exporting import rows_of
from sync_hermes.personal.holdings import HOLDINGS
from sync_hermes.teams.tables import team_views

# Each recurring job, and the column that gives the team of its subject.
_SCHEDULED = {
    PULL_SOURCE.name: sources.c.team_id,
    IMPORT_SPACE.name: snapshot_spaces.c.team_id,
    PRUNE.name: teams.c.id,
    retention.JOB: teams.c.id,
}


def erase_person(
    new_learner: NewLearner, cipher: Cipher, call: Call, asked: api.Erasure
) -> api.Erased:
    person = call.person
    if not asked.dry_run and fold(asked.confirm or "") != fold(person.handle):
        raise Invalid(
            f"This cannot be undone. To go on, confirm it with the handle {person.handle}."
        )
    lock_tenant(call)
    # Not every write takes the tenant's lock. One that hangs on this row now waits, and fails.
    if not call.db.scalar(select(people.c.id).filter_by(id=person.id).with_for_update()):
        raise NotFound(f"{person.handle} was erased just now.")
    deleted, handles = _counted(call), _handles_of(call)
    own_teams = set(call.db.scalars(membership.teams_with_private(person)))
    changes = _remove_choices(call)
    touched = own_teams | {team.id for team in changes}
    transcripts = traces.from_meetings(call, cipher, handles, touched)
    cited_in = traces.from_citations(call, handles)
    notes = _notes_on_owners(call)
    _remove_the_rest(call, handles)
    emptied = _remove_empty_teams(call, touched)

    erased = api.Erased(
        person=person.handle,
        dry_run=asked.dry_run,
        deleted=deleted | ({"transcripts": transcripts} if transcripts else {}),
        teams_deleted=sorted(team.handle for team in emptied),
        notes=notes,
    )
    if asked.dry_run:
        call.db.rollback()
        return erased
    for team, change in changes.items():
        if team not in emptied:
            new_learner(replace(call, target=Target(team=team))).learn(change)
            fit_team(call, team.id)  # Now, where an ordinary deletion leaves that to a job.
    membership.revise(call, touched | cited_in)
    call.db.execute(delete(team_views).where(team_views.c.team_id.in_(touched | cited_in)))
    return erased


def readmit(call: Call, named: api.Readmission) -> api.Readmitted:
    if not erasures.lift(call, named.handle):
        raise NotFound(f"Nobody was erased under the handle '{named.handle}'.")
    return api.Readmitted(handle=named.handle)


def _counted(call: Call) -> dict[str, int]:
    theirs = {one.name: rows_of(one, call.person.id) for one in HOLDINGS if not one.stays}
    own_choices = select(choices.c.id).filter_by(person_id=call.person.id)
    counts = {
        name: call.db.execute(select(func.count()).select_from(rows.subquery())).scalar_one()
        for name, rows in ({"choices": own_choices} | theirs).items()
    }
    return {name: count for name, count in counts.items() if count}


def _handles_of(call: Call) -> set[str]:
    others = (
        select(it.c.handle).filter_by(person_id=call.person.id) for it in (aliases, former_people)
    )
    return {call.person.handle, *(handle for query in others for handle in call.db.scalars(query))}


def _remove_choices(call: Call) -> dict[Named, Change]:
    theirs = (
        select(*choices.c["id", "scenario_id", "decided_at"], teams.c.id, teams.c.handle)
        .select_from(choices.join(scenarios).join(teams))
        .where(choices.c.person_id == call.person.id)
        .order_by(teams.c.id, choices.c.decided_at)
    )
    changes: dict[Named, Change] = {}
    for choice_id, scenario_id, decided_at, *team in call.db.execute(theirs).all():
        change = changes.setdefault(Named(*team), Change(team[0], earliest=decided_at))
        change.deleted.append((call.person.id, scenario_id))
        store.remove(call.db, choice_id, scenario_id)
    return changes


def _notes_on_owners(call: Call) -> list[str]:
    """A team keeps its last owner otherwise, but that must keep nobody against their will."""
    owned = (
        select(*teams.c["id", "handle"])
        .join(members)
        .filter_by(person_id=call.person.id, role=Role.OWNER.value)
    )
    left = [
        team.handle
        for team in map(Named._make, call.db.execute(owned).all())
        if membership.count_owners(call, team) == 1
        and call.db.scalar(select(func.count()).select_from(members).filter_by(team_id=team.id))
        != 1
    ]
    how = "The operator names one with `sync-hermes team add-member TEAM PERSON --role owner`."
    return (
        [f"{count_of(len(left), 'team')} left with no owner: {listed(left)}. {how}"] if left else []
    )


def _remove_the_rest(call: Call, handles: set[str]) -> None:
    own = call.person.id
    asked_for = tasks.c.requester_id == own
    call.db.execute(delete(tasks).where(asked_for, tasks.c.team_id.is_(None)))  # Theirs alone.
    call.db.execute(update(tasks).where(asked_for).values(origin=None))
    call.db.execute(update(choices).filter_by(recorded_by=own).values(recorded_by=None))
    call.db.execute(delete(people).filter_by(id=own))
    erasures.note(call, handles)


def _remove_empty_teams(call: Call, team_ids: set[int]) -> list[Named]:
    has_someone = (exists().where(table.c.team_id == teams.c.id) for table in (members, scenarios))
    is_empty = and_(teams.c.id.in_(team_ids), *(~it for it in has_someone))
    _unschedule(call, list(call.db.scalars(select(teams.c.id).where(is_empty))))
    empty = delete(teams).where(is_empty)
    return [Named(*row) for row in call.db.execute(empty.returning(*teams.c["id", "handle"]))]


def _unschedule(call: Call, team_ids: list[int]) -> None:
    """A schedule does not hang on its team, and would go on adding jobs that fail."""
    for job, team_id in _SCHEDULED.items():
        subjects = select(team_id.table.c.id).where(team_id.in_(team_ids))
        call.db.execute(
            delete(schedules).filter_by(job=job).where(schedules.c.subject_id.in_(subjects))
        )
