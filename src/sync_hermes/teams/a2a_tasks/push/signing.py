"""The signature of a notification: a JWT that anyone can check with the published key."""

import hashlib
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from sync_hermes.core.encryption import Cipher

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

_VALID_FOR = timedelta(minutes=5)


class Signer:
    def __init__(self, cipher: Cipher) -> None:
        self._cipher = cipher

    def sign(self, url: str, body: bytes, now: datetime) -> str:
        import jwt

        key = self._key()
        claims = {"aud": url, "exp": now + _VALID_FOR, "sha256": hashlib.sha256(body).hexdigest()}
        return jwt.encode(claims, key, "EdDSA", {"kid": _id_of(key)})

    def jwks(self) -> dict[str, Any]:
        from jwt.algorithms import OKPAlgorithm

        key = self._key()
        public = OKPAlgorithm.to_jwk(key.public_key(), as_dict=True)
        return {"keys": [{**public, "kid": _id_of(key), "alg": "EdDSA", "use": "sig"}]}

    def _key(self) -> "Ed25519PrivateKey":
        from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

        # Derived from the encryption key, so every replica has it and no second secret is stored.
        return Ed25519PrivateKey.from_private_bytes(self._cipher.derive("push notifications"))


def _id_of(key: "Ed25519PrivateKey") -> str:
    return hashlib.sha256(key.public_key().public_bytes_raw()).hexdigest()[:16]
