"""Names the way in which choices are read, so that what was read another way can be told."""

import hashlib
import zipfile
from importlib.resources import files

from sync_hermes.signals.text import weights


def weights_digest() -> str:
    """Of the checksums that the archive lists, so that opening a store reads no weights."""
    shipped = files(weights.__package__).joinpath(weights.FILE_NAME)
    with shipped.open("rb") as file, zipfile.ZipFile(file) as archive:
        listed = sorted((one.filename, one.file_size, one.CRC) for one in archive.infolist())
    return hashlib.sha256(repr(listed).encode()).hexdigest()[:16]
