from functools import partial

from sync_hermes.access.call import Handler, handles
from sync_hermes.api.fleet import costs as costs_api
from sync_hermes.api.fleet import messages as messages_api
from sync_hermes.api.fleet import rollouts as rollouts_api
from sync_hermes.api.fleet import roster as roster_api
from sync_hermes.api.fleet import secrets as secrets_api
from sync_hermes.api.fleet import work as work_api
from sync_hermes.core.encryption import Cipher
from sync_hermes.work.fleet import (
    check_in,
    costs,
    manifests,
    messages,
    outputs,
    rescue,
    rollouts,
    rosters,
    secrets,
    status,
)


def handlers(cipher: Cipher) -> list[Handler]:
    return [
        handles(roster_api.APPLY_ROSTER, rosters.apply_roster),
        handles(roster_api.GET_ROSTER, rosters.get_roster),
        handles(roster_api.CHECK_FLEET, rosters.check_fleet),
        handles(work_api.GET_ASSIGNMENT, rosters.get_assignment),
        handles(work_api.CHECK_IN, check_in.check_in),
        handles(work_api.FILE_OUTPUT, partial(outputs.file_output, cipher)),
        handles(work_api.GET_OUTPUT, partial(outputs.get_output, cipher)),
        handles(work_api.GET_FLEET_STATUS, status.get_status),
        handles(work_api.WATCH_FLEET, rescue.watch_fleet),
        handles(messages_api.SEND_MESSAGE, messages.send_message),
        handles(messages_api.LIST_MESSAGES, messages.list_messages),
        handles(messages_api.ACKNOWLEDGE_MESSAGES, messages.acknowledge),
        handles(secrets_api.PUT_SECRET, partial(secrets.put_secret, cipher)),
        handles(secrets_api.LIST_SECRETS, secrets.list_secrets),
        handles(secrets_api.DELETE_SECRET, secrets.delete_secret),
        handles(secrets_api.REQUEST_HANDLE, secrets.request_handle),
        handles(secrets_api.REDEEM_HANDLE, partial(secrets.redeem_handle, cipher)),
        handles(secrets_api.LIST_SECRET_GRANTS, secrets.list_grants),
        handles(rollouts_api.CREATE_MANIFEST, manifests.create_manifest),
        handles(rollouts_api.LIST_MANIFESTS, manifests.list_manifests),
        handles(rollouts_api.GET_MANIFEST, manifests.get_manifest),
        handles(rollouts_api.EVALUATE_MANIFEST, manifests.evaluate_manifest),
        handles(rollouts_api.START_ROLLOUT, rollouts.start_rollout),
        handles(rollouts_api.PROMOTE_ROLLOUT, rollouts.promote_rollout),
        handles(rollouts_api.PAUSE_ROLLOUT, rollouts.pause_rollout),
        handles(rollouts_api.ROLL_BACK_ROLLOUT, rollouts.roll_back_rollout),
        handles(costs_api.GET_COSTS, costs.get_costs),
    ]
