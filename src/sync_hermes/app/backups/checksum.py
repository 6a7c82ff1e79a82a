"""Writes and checks a backup's checksum. This is a stored format, and must not change.

The checksum lives in the two fields that SQLite's header leaves to applications, so a backup is
still one valid database file. `application_id` marks that there is a checksum. `user_version` is
the CRC-32 of the file with that field set to zeros. It detects damage, but not forgery.
"""

import zlib
from pathlib import Path
from typing import BinaryIO

_HEADER_BYTES = 100
_USER_VERSION = slice(60, 64)
_APPLICATION_ID = slice(68, 72)
_MARK = b"SYNB"


def add_checksum(path: Path) -> None:
    with path.open("r+b") as file:
        header = bytearray(file.read(_HEADER_BYTES))
        header[_APPLICATION_ID] = _MARK
        header[_USER_VERSION] = _checksum(header, file)
        file.seek(0)
        file.write(header)


def has_changed(path: Path) -> bool:
    """Returns whether the file fails its checksum.

    A file without one, such as a plain copy, passes.
    """
    with path.open("rb") as file:
        header = bytearray(file.read(_HEADER_BYTES))
        return header[_APPLICATION_ID] == _MARK and header[_USER_VERSION] != _checksum(header, file)


def _checksum(header: bytearray, rest: BinaryIO) -> bytes:
    blanked = header.copy()
    blanked[_USER_VERSION] = bytes(4)
    crc = zlib.crc32(blanked)
    while block := rest.read(1 << 20):
        crc = zlib.crc32(block, crc)
    return crc.to_bytes(4)
