"""Handlers that export and erase a person, and readmit an erased handle."""

from collections.abc import Callable
from functools import partial

from sync_hermes.access.call import Handler, handles
from sync_hermes.api import personal_data as api
from sync_hermes.app.personal_data import erasure, export
from sync_hermes.core.encryption import Cipher
from sync_hermes.people.choices.handlers import NewLearner


def handlers(
    cipher: Cipher, new_learner: NewLearner, with_scrubbing: Callable[[Handler], Handler]
) -> list[Handler]:
    erase = partial(erasure.erase_person, new_learner, cipher)
    return [
        handles(api.EXPORT_PERSON, partial(export.export_person, cipher)),
        with_scrubbing(handles(api.ERASE_PERSON, erase)),
        handles(api.READMIT_HANDLE, erasure.readmit),
    ]
