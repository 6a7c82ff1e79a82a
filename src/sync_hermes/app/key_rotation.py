"""Rotates the encryption key, in two steps.

A running call may still commit a value under the old key. So that key is kept until a second call,
with `retire`, finds that nothing needs it.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

from sqlalchemy import Column, Row, select, tuple_, update

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.api.fleet.secrets import ROTATE_KEY, KeyRotation, RotatedKey
from sync_hermes.core.encryption import Cipher
from sync_hermes.core.schema import encrypted_columns

_AT_ONCE = 200


def handler(cipher: Cipher) -> Handler:
    return handles(ROTATE_KEY, partial(_rotate, cipher))


def _rotate(cipher: Cipher, call: Call, asked: KeyRotation) -> RotatedKey:
    if not asked.retire:
        cipher.add_key()
    count = 0
    for column, row in _encrypted(call):
        *key, token = row
        if not cipher.is_current(token):
            count += 1
            call.progress("Encrypting anew", count, None)
            that = (part == it for part, it in zip(column.table.primary_key, key, strict=True))
            anew = {column.name: cipher.encrypt(cipher.decrypt(token))}
            call.db.execute(update(column.table).where(*that, column == token).values(anew))
    # Rows that we just re-encrypted need the old key until they are committed.
    if asked.retire and not count:
        cipher.drop_old_keys()
    return RotatedKey(encrypted_anew=count, old_keys=cipher.old_keys)


def _encrypted(call: Call) -> Iterator[tuple[Column[Any], Row[*tuple[Any, ...]]]]:
    for column in encrypted_columns():
        key = list(column.table.primary_key)
        rest = whole = select(*key, column).where(column.is_not(None)).order_by(*key)
        while rows := call.db.execute(rest.limit(_AT_ONCE)).all():
            yield from ((column, row) for row in rows)
            rest = whole.where(tuple_(*key) > tuple(rows[-1])[:-1])
