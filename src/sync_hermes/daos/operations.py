from sync_hermes.access.call import Handler
from sync_hermes.choices.operations import NewLearner


def handlers(new_learner: NewLearner) -> list[Handler]:
    return []
