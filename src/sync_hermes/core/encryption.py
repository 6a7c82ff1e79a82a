"""Encrypts the credentials that we must keep, under a key that is not in the database."""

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
        """32 secret bytes, the same wherever the key is, and unlike any other purpose's."""
        self._ensure_key()
        self._fernet()  # A malformed key is refused here as everywhere.
        return hmac.digest(self._keys()[0].encode(), purpose.encode(), "sha256")

    @property
    def old_keys(self) -> int:
        return len(self._keys()) - 1

    def is_current(self, token: str) -> bool:
        from cryptography.fernet import InvalidToken

        try:
            self._fernet(most_keys=1).decrypt(token)
        except InvalidToken:
            return False
        return True

    def add_key(self) -> None:
        """It encrypts from now on. Whoever sets SYNC_ENCRYPTION_KEY adds theirs themselves."""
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
        """The newest first. Read each time, so that a running service follows a rotation."""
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
