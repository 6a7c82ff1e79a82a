"""Encrypts stored credentials and private texts, with a key that is kept outside the database."""

import hmac
from typing import TYPE_CHECKING

from sync_hermes.core.errors import Unavailable
from sync_hermes.core.files import create_secret_file, replace_file
from sync_hermes.core.settings import Settings

if TYPE_CHECKING:
    from cryptography.fernet import MultiFernet

KEY_FILE = "encryption.key"


class Cipher:
    def __init__(self, settings: Settings) -> None:
        self._given_key = settings.encryption_key
        self._key_file = settings.home / KEY_FILE

    def encrypt(self, text: str) -> str:
        self._ensure_key()
        return self._fernet().encrypt(text.encode()).decode()

    def decrypt(self, token: str) -> str:
        from cryptography.fernet import InvalidToken

        try:
            return self._fernet().decrypt(token).decode()
        except InvalidToken:
            raise self._wrong_key("is not the one that this was stored under") from None

    def derive(self, purpose: str) -> bytes:
        """Derives 32 secret bytes from the newest key. Each purpose gets different bytes."""
        self._ensure_key()
        self._fernet()  # Raises if the key is malformed.
        return hmac.digest(self._keys()[0].encode(), purpose.encode(), "sha256")

    @property
    def old_keys(self) -> int:
        return len(self._keys()) - 1

    def is_current(self, token: str) -> bool:
        """Returns whether the token was encrypted with the newest key."""
        from cryptography.fernet import InvalidToken

        try:
            self._fernet(most_keys=1).decrypt(token)
        except InvalidToken:
            return False
        return True

    def add_key(self) -> None:
        """Adds a key to the key file, for all further encryption.

        This does nothing if SYNC_ENCRYPTION_KEY is set: the operator then adds the key there.
        """
        from cryptography.fernet import Fernet

        self._ensure_key()
        self._fernet()
        self._keep([Fernet.generate_key().decode(), *self._keys()])

    def drop_old_keys(self) -> None:
        self._ensure_key()
        self._keep(self._keys()[:1])

    def _keep(self, keys: list[str]) -> None:
        if not self._given_key:
            replace_file(self._key_file, "".join(f"{key}\n" for key in keys), secret=True)

    def _ensure_key(self) -> None:
        from cryptography.fernet import Fernet

        if not self._given_key and not self._key_file.exists():
            create_secret_file(self._key_file, Fernet.generate_key().decode() + "\n")

    def _keys(self) -> list[str]:
        """Returns the keys, newest first. Not cached, so that a running service sees a rotation."""
        return (self._given_key or self._key_file.read_text()).replace(",", " ").split()

    def _fernet(self, most_keys: int | None = None) -> "MultiFernet":
        from cryptography.fernet import Fernet, MultiFernet

        try:
            return MultiFernet(map(Fernet, self._keys()[:most_keys]))
        except (OSError, ValueError):
            raise self._wrong_key("is missing or malformed") from None

    def _wrong_key(self, fault: str) -> Unavailable:
        return Unavailable(
            f"The encryption key {fault}. Put the original {KEY_FILE} back in SYNC_HOME, "
            "or set SYNC_ENCRYPTION_KEY to its content."
        )
