"""Signs receipts in OpenSSH's format (PROTOCOL.sshsig), so a worker needs only `ssh-keygen`."""

import base64
import hashlib
import secrets
import textwrap

from sqlalchemy import select

from sync_hermes.access.call import Call
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.sql import insert_missing
from sync_hermes.standalone.contracts.receipt import NAMESPACE
from sync_hermes.work.delegation.tables import approval_keys

_KIND, _MAGIC, _VERSION = b"ssh-ed25519", b"SSHSIG", (1).to_bytes(4)


class Signer:
    """Each tenant has its own key, since a handle is unique only within a tenant."""

    def __init__(self, call: Call, cipher: Cipher) -> None:
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        tenant = {"tenant_id": call.caller.tenant_id}
        kept = select(approval_keys.c.encrypted_key).filter_by(**tenant)
        if not call.db.scalar(kept):
            new = {"encrypted_key": cipher.encrypt(secrets.token_hex(32))}
            insert_missing(call.db, approval_keys, [tenant | new])
        seed = bytes.fromhex(cipher.decrypt(call.db.execute(kept).scalar_one()))
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        self._public = _strings(_KIND, self._key.public_key().public_bytes_raw())

    @property
    def public_key(self) -> str:
        return f"{_KIND.decode()} {base64.b64encode(self._public).decode()}"

    def sign(self, text: str) -> str:
        how = _strings(NAMESPACE.encode(), b"", b"sha512")
        signed = _MAGIC + how + _strings(hashlib.sha512(text.encode()).digest())
        signature = _strings(_KIND, self._key.sign(signed))
        blob = _MAGIC + _VERSION + _strings(self._public) + how + _strings(signature)
        lines = textwrap.fill(base64.b64encode(blob).decode(), 70)
        return f"-----BEGIN SSH SIGNATURE-----\n{lines}\n-----END SSH SIGNATURE-----\n"


def _strings(*values: bytes) -> bytes:
    return b"".join(len(value).to_bytes(4) + value for value in values)
