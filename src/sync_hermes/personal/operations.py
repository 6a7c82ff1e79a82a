from functools import partial

from sync_hermes.access.call import Handler, handles
from sync_hermes.api import personal as api
from sync_hermes.choices.operations import NewLearner
from sync_hermes.core.encryption import Cipher
from sync_hermes.personal import erasing, exporting


def handlers(cipher: Cipher, new_learner: NewLearner) -> list[Handler]:
    return [
        handles(api.EXPORT_PERSON, partial(exporting.export_person, cipher)),
        handles(api.ERASE_PERSON, partial(erasing.erase_person, new_learner, cipher)),
        handles(api.READMIT_HANDLE, erasing.readmit),
    ]
