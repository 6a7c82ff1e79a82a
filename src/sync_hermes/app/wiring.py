"""Builds every feature's handlers and learners, and passes in their dependencies."""

from functools import partial
from typing import Any

from sync_hermes.access import (
    invite_handlers,
    key_handlers,
    membership,
    orchestrators,
    sign_ins,
    team_handlers,
    throwaways,
    visibility_handlers,
)
from sync_hermes.access.audit import handlers as audit_handlers
from sync_hermes.access.call import Call, Handler, preceded_by
from sync_hermes.app import key_rotation, retention
from sync_hermes.app.backups import handlers as backup_handlers
from sync_hermes.app.merging import handlers as merge_handlers
from sync_hermes.app.personal_data import handlers as personal_data_handlers
from sync_hermes.app.personal_data.scrubbing import with_scrubbing
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.language.llm import Llm
from sync_hermes.core.settings import Settings
from sync_hermes.people.choices import handlers as choice_handlers
from sync_hermes.people.choices import source_handlers
from sync_hermes.people.choices.models import Learner, Learners
from sync_hermes.people.drafts import handlers as draft_handlers
from sync_hermes.people.editions.learner import EditionLearner, publish_what_is_due
from sync_hermes.people.evaluation import handlers as evaluation_handlers
from sync_hermes.people.evaluation.staleness import EvaluationLearner, drop_of_person
from sync_hermes.people.forecasts import handlers as forecast_handlers
from sync_hermes.people.forecasts.ballot_reader import BallotReader
from sync_hermes.people.forecasts.learner import ForecastLearner
from sync_hermes.people.interview import handlers as interview_handlers
from sync_hermes.people.pending_choices import first_access
from sync_hermes.people.pending_choices import handlers as pending_choice_handlers
from sync_hermes.people.pending_choices.listing import waiting as waiting_choices
from sync_hermes.people.precedents import handlers as precedent_handlers
from sync_hermes.people.precedents.learner import PrecedentLearner
from sync_hermes.people.precedents.search import PrecedentSearch
from sync_hermes.people.principles import handlers as principle_handlers
from sync_hermes.people.principles.judging import judging_job
from sync_hermes.people.principles.learner import PrincipleLearner
from sync_hermes.people.principles.proposing import proposing_job
from sync_hermes.people.profiles import handlers as profile_handlers
from sync_hermes.people.profiles.learner import (
    ProfileLearner,
    rebuild_profiles,
    rebuild_with_teammates,
)
from sync_hermes.people.reading import handlers as reading_handlers
from sync_hermes.people.reading.jobs import ReadingJob
from sync_hermes.people.signal_labels import handlers as label_handlers
from sync_hermes.people.signal_labels.labelling import labelling_job
from sync_hermes.people.signals.store import teams_chosen_in
from sync_hermes.people.signals.text import TextReader
from sync_hermes.people.signals.withdrawn import WithdrawalLearner, hide_withdrawn
from sync_hermes.people.skill_suggestions import handlers as suggestion_handlers
from sync_hermes.people.snapshot import handlers as snapshot_handlers
from sync_hermes.teams.a2a_tasks import handlers as a2a_task_handlers
from sync_hermes.teams.a2a_tasks.push import handlers as push_handlers
from sync_hermes.teams.a2a_tasks.store import Store, drop_answers_to
from sync_hermes.teams.decisions import handlers as decision_handlers
from sync_hermes.teams.decisions.fathom.connections import Connections
from sync_hermes.teams.questions import handlers as question_handlers
from sync_hermes.teams.questions.waiting import waiting as waiting_questions
from sync_hermes.teams.views import handlers as view_handlers
from sync_hermes.teams.views import preferences
from sync_hermes.teams.views.store import ViewLearner
from sync_hermes.work.delegation import handlers as contract_handlers
from sync_hermes.work.fleet import handlers as fleet_handlers
from sync_hermes.work.fleet.costs import metered
from sync_hermes.work.fleet.status import waiting as waiting_fleet
from sync_hermes.work.ledger import handlers as ledger_handlers
from sync_hermes.work.skills import handlers as skill_handlers
from sync_hermes.work.skills import proposals


def learner_with(embedder: Embedder) -> choice_handlers.NewLearner:
    """Returns a factory for the learner that updates all data derived from choices.

    It runs when choices change, and on all choices after an upgrade.
    """

    def new_learner(call: Call) -> Learner:
        return Learners(
            [
                EditionLearner(call),
                WithdrawalLearner(call),
                PrincipleLearner(call),
                ProfileLearner(TextReader(embedder), call),
                PrecedentLearner(embedder, call),
                ForecastLearner(embedder, call),
                EvaluationLearner(call),
                ViewLearner(call),
            ]
        )

    return new_learner


def fathom_of(settings: Settings) -> Connections:
    return Connections(Cipher(settings), settings.fathom_stand_in)


def _renew_profile(call: Call) -> None:
    rebuild_profiles(call, [call.person.id])


def _renew_precedents(embedder: Embedder, call: Call) -> None:
    PrecedentLearner(embedder, call).refresh([call.person.id])


def _corrected(embedder: Embedder, call: Call) -> None:
    _renew_precedents(embedder, call)
    drop_of_person(call)
    membership.invalidate_views(call, teams_chosen_in(call.db, [call.person.id]))


def _relabelled(embedder: Embedder, call: Call) -> None:
    rebuild_with_teammates(call)
    _corrected(embedder, call)


def handlers(settings: Settings, embedder: Embedder) -> list[Handler]:
    reader, cipher, new_learner = TextReader(embedder), Cipher(settings), learner_with(embedder)
    llm = Llm(settings.llm) if settings.llm else None
    search, renew_precedents = PrecedentSearch(embedder), partial(_renew_precedents, embedder)
    reading_jobs: list[ReadingJob[Any]] = [
        judging_job(_renew_profile),
        proposing_job(embedder),
        labelling_job(),
    ]
    on_latest_edition = partial(preceded_by, partial(publish_what_is_due, new_learner))
    may_ask_the_llm = [
        *evaluation_handlers.handlers(
            embedder, reader, cipher, llm if settings.evaluate_with_llm else None, on_latest_edition
        ),
        *decision_handlers.handlers(embedder, cipher, llm, fathom_of(settings)),
    ]
    ways_in = [*invite_handlers.handlers(), *key_handlers.handlers(), *sign_ins.handlers()]
    return [
        *profile_handlers.handlers(reader, search, partial(_corrected, embedder), drop_answers_to),
        *precedent_handlers.handlers(search),
        *principle_handlers.handlers(embedder, _renew_profile),
        *label_handlers.handlers(partial(_relabelled, embedder)),
        *reading_handlers.handlers(reading_jobs, llm),
        *interview_handlers.handlers(reader, renew_precedents),
        *map(on_latest_edition, forecast_handlers.handlers(BallotReader(embedder, reader), search)),
        *map(metered, may_ask_the_llm),
        *a2a_task_handlers.handlers(Store(cipher)),
        *push_handlers.handlers(cipher, settings.push_networks),
        *map(on_latest_edition, view_handlers.handlers(reader)),
        *preferences.handlers(),
        *choice_handlers.handlers(new_learner, hide_withdrawn, drop_answers_to),
        *pending_choice_handlers.handlers(new_learner),
        *draft_handlers.handlers(new_learner),
        *question_handlers.handlers(embedder, new_learner),
        *source_handlers.handlers(cipher, new_learner),
        *snapshot_handlers.handlers(settings.snapshot, new_learner),
        *personal_data_handlers.handlers(cipher, new_learner, partial(with_scrubbing, settings)),
        *backup_handlers.handlers(settings),
        *merge_handlers.handlers(new_learner, renew_precedents),
        *ledger_handlers.handlers(
            waiting_fleet,
            contract_handlers.waiting,
            waiting_questions,
            proposals.waiting,
            draft_handlers.waiting,
            waiting_choices,
            principle_handlers.waiting,
        ),
        *contract_handlers.handlers(cipher),
        *fleet_handlers.handlers(cipher),
        *retention.handlers(),
        *suggestion_handlers.handlers(),
        key_rotation.handler(cipher),
        *skill_handlers.handlers(),
        *team_handlers.handlers(),
        *visibility_handlers.handlers(),
        *first_access.wrap_handlers(new_learner, ways_in),
        *throwaways.handlers(),
        *orchestrators.handlers(),
        *audit_handlers.handlers(),
    ]
