from functools import partial

from sync_hermes.access.call import Handler, handles
from sync_hermes.api import questions as api
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.people.choices.handlers import NewLearner
from sync_hermes.teams.questions import answers, lifecycle, queries


def handlers(embedder: Embedder, new_learner: NewLearner) -> list[Handler]:
    return [
        handles(api.ASK_TEAM, lifecycle.ask_team),
        handles(api.LIST_QUESTIONS, queries.list_questions),
        handles(api.GET_QUESTION, queries.get_question),
        handles(api.ANSWER_QUESTION, partial(answers.answer_question, new_learner)),
        handles(api.REVEAL_ANSWERS, partial(lifecycle.reveal_answers, new_learner)),
        handles(api.CLOSE_QUESTION, partial(lifecycle.close_question, embedder)),
        handles(api.WITHDRAW_QUESTION, lifecycle.withdraw_question),
    ]
