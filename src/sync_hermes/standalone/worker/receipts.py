"""Validates an approval receipt on the worker, and marks it as used."""

import subprocess
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from sync_hermes.core.errors import Invalid
from sync_hermes.core.files import replace_file
from sync_hermes.core.text import fold
from sync_hermes.standalone.contracts.contract import Contract
from sync_hermes.standalone.contracts.receipt import LIFETIME, NAMESPACE, Receipt
from sync_hermes.standalone.worker.places import Places

_CLOCKS_DIFFER = timedelta(minutes=5)


class NotApproved(Exception):
    pass


def spend(places: Places, contract: Contract, written: Any, signature: Any) -> Receipt:
    """The caller must hold the admission lock."""
    receipt, policy, now = _read(written), places.policy, datetime.now(UTC)
    spent = places.folder("receipts") / receipt.id
    if spent.exists():
        raise NotApproved("That receipt is spent.")
    if receipt.contract_sha256 != contract.sha256:
        raise NotApproved("That receipt is for another contract.")
    if receipt.has_expired(now):
        raise NotApproved(f"The receipt expired at {receipt.expires_at}. Approve it again.")
    if not receipt.has_expired(now + LIFETIME + _CLOCKS_DIFFER):
        raise NotApproved("The receipt lasts longer than one may. Compare the two clocks.")
    if policy.signer and not _is_signed(written, signature, policy.signer):
        raise NotApproved(f"{policy.name} takes only approvals that its service has signed.")
    if policy.signer and fold(receipt.approver or "") != fold(policy.owner):
        raise NotApproved(f"Only {policy.owner} approves work on {policy.name}.")
    replace_file(spent, written, secret=True)
    return receipt


def _read(written: Any) -> Receipt:
    if not isinstance(written, str):
        raise NotApproved("It needs its owner's approval, and came with no receipt.")
    try:
        return Receipt.read(written)
    except Invalid as error:
        raise NotApproved(str(error)) from None


def _is_signed(written: str, signature: Any, signer: str) -> bool:
    if not (isinstance(signature, str) and signature.isascii()):
        return False
    with tempfile.TemporaryDirectory() as folder:
        signers, signed = Path(folder, "signers"), Path(folder, "signature")
        signers.write_text(f"service {signer}\n")
        signed.write_text(signature)
        verify = ["ssh-keygen", "-Y", "verify", "-I", "service", "-n", NAMESPACE]
        checked = subprocess.run(
            [*verify, "-f", signers, "-s", signed],
            input=written.encode(),
            capture_output=True,
            timeout=30,
        )
    return checked.returncode == 0
