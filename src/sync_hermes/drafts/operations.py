from functools import partial

from sync_hermes.access.call import Handler, handles
from sync_hermes.api import drafts as api
from sync_hermes.choices.operations import NewLearner
from sync_hermes.drafts import filing, settling


def handlers(new_learner: NewLearner) -> list[Handler]:
    return [
        handles(api.FILE_DRAFT, filing.file_draft),
        handles(api.LIST_DRAFTS, filing.list_drafts),
        handles(api.CONFIRM_DRAFT, partial(settling.confirm_draft, new_learner)),
        handles(api.DISCARD_DRAFT, settling.discard_draft),
    ]
