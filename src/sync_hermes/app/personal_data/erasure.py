"""Erases a person. Deleting their row cascades to most of their data, and this handles the rest."""

from dataclasses import replace

from sqlalchemy import and_, delete, exists, func, select, update

from sync_hermes.access import erasures, handle_trust, membership
from sync_hermes.access.call import Call, Target
from sync_hermes.access.directory import lock_tenant
from sync_hermes.access.tables import members, people, teams
from sync_hermes.api import personal_data as api
from sync_hermes.api.access_rules import Role
from sync_hermes.api.fleet.costs import PRUNE
from sync_hermes.api.snapshot import IMPORT_SPACE
from sync_hermes.api.sources import PULL_SOURCE
from sync_hermes.app.personal_data import mentions
from sync_hermes.app.personal_data.export import rows_of
from sync_hermes.app.personal_data.inventory import INVENTORY
from sync_hermes.app.personal_data.mentions import Handles, handles_of
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.errors import Invalid, NotFound
from sync_hermes.core.named import Named
from sync_hermes.core.text import count_of, fold, listed
from sync_hermes.people.choices import store
from sync_hermes.people.choices.handlers import NewLearner
from sync_hermes.people.choices.models import Change
from sync_hermes.people.choices.tables import choices, scenarios, sources
from sync_hermes.people.editions import store as editions
from sync_hermes.people.forecasts.learner import fit_team
from sync_hermes.people.snapshot.tables import snapshot_spaces
from sync_hermes.teams.a2a_tasks.store import drop_answers_about
from sync_hermes.teams.decisions import retention
from sync_hermes.teams.views.tables import team_views
from sync_hermes.work.ledger.tables import schedules, tasks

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
    # Lock the row, since not every write takes the tenant's lock. A write that refers to this
    # person then waits, and fails.
    if not call.db.scalar(select(people.c.id).filter_by(id=person.id).with_for_update()):
        raise NotFound(f"{person.handle} was erased just now.")
    in_every_team = call.caller.person is None or handle_trust.is_verified(call, person)
    erased, changes = remove_person(cipher, call, in_every_team=in_every_team)
    if asked.dry_run:
        call.db.rollback()
        return erased.model_copy(update={"dry_run": True})
    for team, change in changes.items():
        editions.advance(call, team.id)
        new_learner(replace(call, target=Target(team=team))).learn(change)
        fit_team(call, team.id)  # Refit at once. An ordinary deletion leaves that to a job.
    return erased


def remove_person(
    cipher: Cipher, call: Call, *, in_every_team: bool
) -> tuple[api.Erased, dict[Named, Change]]:
    """Deletes the person. Returns a report, and the changes that each remaining team must learn."""
    deleted = _counted(call)
    own_teams = set(call.db.scalars(membership.teams_with_private(call.person)))
    changes = _remove_choices(call)
    touched = own_teams | {team.id for team in changes}
    knew_them = mentions.present_and_former_teams(call, touched)
    handles = handles_of(call, [team.id for team in knew_them], in_every_team=in_every_team)
    transcripts = mentions.remove_from_meetings(call, cipher, handles, knew_them)
    cited_in = mentions.remove_from_citations(call, handles)
    drop_answers_about(call.db, cited_in.union(team.id for team in knew_them))
    notes = _notes_on_owners(call)
    _remove_the_rest(call, handles)
    emptied = _remove_empty_teams(call, touched)
    membership.invalidate_views(call, touched | cited_in)
    call.db.execute(delete(team_views).where(team_views.c.team_id.in_(touched | cited_in)))
    erased = api.Erased(
        person=call.person.handle,
        dry_run=False,
        deleted=deleted | ({"transcripts": transcripts} if transcripts else {}),
        teams_deleted=sorted(team.handle for team in emptied),
        notes=notes,
    )
    return erased, {team: change for team, change in changes.items() if team not in emptied}


def readmit(call: Call, named: api.Readmission) -> api.Readmitted:
    if not erasures.readmit(call, named.handle):
        raise NotFound(f"Nobody was erased under the handle '{named.handle}'.")
    return api.Readmitted(handle=named.handle)


def _counted(call: Call) -> dict[str, int]:
    theirs = {
        one.name: rows_of(one, call.person.id) for one in INVENTORY if not one.survives_erasure
    }
    own_choices = select(choices.c.id).filter_by(person_id=call.person.id)
    counts = {
        name: call.db.execute(select(func.count()).select_from(rows.subquery())).scalar_one()
        for name, rows in ({"choices": own_choices} | theirs).items()
    }
    return {name: count for name, count in counts.items() if count}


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
    """Warns of teams that lose their last owner. Being that owner must not prevent an erasure."""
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


def _remove_the_rest(call: Call, handles: Handles) -> None:
    own = call.person.id
    asked_for = tasks.c.requester_id == own
    call.db.execute(delete(tasks).where(asked_for, tasks.c.team_id.is_(None)))  # Those of no team.
    call.db.execute(update(tasks).where(asked_for).values(origin=None))
    call.db.execute(delete(people).filter_by(id=own))
    erasures.record(call, handles.everywhere)
    erasures.record_in_teams(call, handles.by_team)


def _remove_empty_teams(call: Call, team_ids: set[int]) -> list[Named]:
    has_someone = (exists().where(table.c.team_id == teams.c.id) for table in (members, scenarios))
    is_empty = and_(teams.c.id.in_(team_ids), *(~it for it in has_someone))
    _unschedule(call, list(call.db.scalars(select(teams.c.id).where(is_empty))))
    empty = delete(teams).where(is_empty)
    return [Named(*row) for row in call.db.execute(empty.returning(*teams.c["id", "handle"]))]


def _unschedule(call: Call, team_ids: list[int]) -> None:
    """Deletes the teams' schedules.

    They have no foreign key, and would keep adding failing jobs.
    """
    for job, team_id in _SCHEDULED.items():
        subjects = select(team_id.table.c.id).where(team_id.in_(team_ids))
        call.db.execute(
            delete(schedules).filter_by(job=job).where(schedules.c.subject_id.in_(subjects))
        )
