from functools import partial

from sync_hermes.access.call import Handler, handles
from sync_hermes.api import questions as api
from sync_hermes.choices.operations import NewLearner
from sync_hermes.language.embedder import Embedder
from sync_hermes.questions import answering, showing, steering


def handlers(embedder: Embedder, new_learner: NewLearner) -> list[Handler]:
    return [
        handles(api.ASK_TEAM, steering.ask_team),
        handles(api.LIST_QUESTIONS, showing.list_questions),
        handles(api.GET_QUESTION, showing.get_question),
        handles(api.ANSWER_QUESTION, partial(answering.answer_question, new_learner)),
        handles(api.REVEAL_ANSWERS, partial(steering.reveal_answers, new_learner)),
        handles(api.CLOSE_QUESTION, partial(steering.close_question, embedder)),
        handles(api.WITHDRAW_QUESTION, steering.withdraw_question),
    ]
