"""Every feature's handlers and learners, with what each needs."""

from sync_hermes.access import (
    invites,
    key_operations,
    membership,
    orchestrators,
    sign_ins,
    team_operations,
    throwaways,
    visibility_operations,
)
from sync_hermes.access.call import Call, Handler
from sync_hermes.app import rotation
from sync_hermes.app.copies import operations as backup_operations
from sync_hermes.audit import operations as audit_operations
from sync_hermes.choices import operations as choice_operations
from sync_hermes.choices import source_operations
from sync_hermes.choices.models import Learner, Learners
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.settings import Settings
from sync_hermes.daos import operations as dao_operations
from sync_hermes.decisions import operations as decision_operations
from sync_hermes.decisions.fathom.connections import Connections
from sync_hermes.delegation.records import operations as contract_operations
from sync_hermes.drafts import filing
from sync_hermes.drafts import operations as draft_operations
from sync_hermes.fleet import operations as fleet_operations
from sync_hermes.fleet.costs import metered
from sync_hermes.fleet.status import waiting as waiting_fleet
from sync_hermes.forecasts import operations as forecast_operations
from sync_hermes.forecasts.asking import BallotReader
from sync_hermes.forecasts.learner import ForecastLearner
from sync_hermes.inquiries import operations as inquiry_operations
from sync_hermes.inquiries.push import operations as push_operations
from sync_hermes.inquiries.store import Store
from sync_hermes.interview import operations as interview_operations
from sync_hermes.language.embedder import Embedder
from sync_hermes.language.llm import Llm
from sync_hermes.ledger import operations as ledger_operations
from sync_hermes.merging import operations as merge_operations
from sync_hermes.personal import operations as personal_operations
from sync_hermes.profiles import operations as profile_operations
from sync_hermes.profiles.learner import ProfileLearner
from sync_hermes.questions import operations as question_operations
from sync_hermes.questions.waiting import waiting as waiting_questions
from sync_hermes.shadow import operations as shadow_operations
from sync_hermes.shadow.staleness import ShadowLearner, drop_of_person
from sync_hermes.signals.store import teams_chosen_in
from sync_hermes.signals.text import TextReader
from sync_hermes.skills import operations as skill_operations
from sync_hermes.skills import proposing
from sync_hermes.teams import operations as view_operations
from sync_hermes.teams.store import ViewLearner


def learner_with(embedder: Embedder) -> choice_operations.NewLearner:
    """All that is derived from choices. It runs when they change, and over all after an upgrade."""

    def new_learner(call: Call) -> Learner:
        profiles = ProfileLearner(TextReader(embedder), call)
        return Learners(
            [profiles, ForecastLearner(embedder, call), ShadowLearner(call), ViewLearner(call)]
        )

    return new_learner


def fathom_of(settings: Settings) -> Connections:
    return Connections(Cipher(settings), settings.fathom_stand_in)


def _corrected(call: Call) -> None:
    drop_of_person(call)
    membership.revise(call, teams_chosen_in(call.db, [call.person.id]))


def handlers(settings: Settings, embedder: Embedder) -> list[Handler]:
    reader, cipher, new_learner = TextReader(embedder), Cipher(settings), learner_with(embedder)
    llm = Llm(settings.llm) if settings.llm else None
    may_ask_the_llm = [
        *shadow_operations.handlers(
            embedder, reader, cipher, llm if settings.shadow_by_llm else None
        ),
        *decision_operations.handlers(embedder, cipher, llm, fathom_of(settings)),
    ]
    return [
        *profile_operations.handlers(reader, _corrected),
        *interview_operations.handlers(reader),
        *forecast_operations.handlers(BallotReader(embedder, reader)),
        *map(metered, may_ask_the_llm),
        *inquiry_operations.handlers(Store(cipher)),
        *push_operations.handlers(cipher, settings.push_networks),
        *view_operations.handlers(reader),
        *choice_operations.handlers(new_learner),
        *draft_operations.handlers(new_learner),
        *question_operations.handlers(embedder, new_learner),
        *source_operations.handlers(cipher, new_learner),
        *dao_operations.handlers(settings.snapshot, new_learner),
        *personal_operations.handlers(cipher, new_learner),
        *backup_operations.handlers(settings),
        *merge_operations.handlers(new_learner),
        *ledger_operations.handlers(
            waiting_fleet,
            contract_operations.waiting,
            waiting_questions,
            proposing.waiting,
            filing.waiting,
        ),
        *contract_operations.handlers(cipher),
        *fleet_operations.handlers(cipher),
        rotation.handler(cipher),
        *skill_operations.handlers(),
        *team_operations.handlers(),
        *invites.handlers(),
        *visibility_operations.handlers(),
        *key_operations.handlers(),
        *sign_ins.handlers(),
        *throwaways.handlers(),
        *orchestrators.handlers(),
        *audit_operations.handlers(),
    ]
