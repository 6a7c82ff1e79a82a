"""Reads a file that a user names, and puts the file's name into any error."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sync_hermes.core.errors import Invalid, NotFound, TooLarge
from sync_hermes.core.text import one_line

MAX_BYTES = 256_000_000


def past_limit(limit: int, unit: str, fix: str = "Split it, and import each part.") -> TooLarge:
    return TooLarge(f"it is past the limit of {limit:,} {unit}. {fix}")


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise past_limit(MAX_BYTES // 1_000_000, "MB")


def read_file(path: Path) -> bytes:
    with path.open("rb") as file:
        check_size(os.fstat(file.fileno()).st_size)
        # A pipe states no size.
        data = file.read(MAX_BYTES + 1)
    check_size(len(data))
    return data


@contextmanager
def errors_prefixed(name: str) -> Iterator[None]:
    """Prefixes the file's name to each input error that is raised in the block."""
    try:
        yield
    except (Invalid, NotFound, TooLarge) as error:
        error.args = (f"{one_line(name)}: {error}",)
        raise


@contextmanager
def file_errors_prefixed(name: str) -> Iterator[None]:
    """Like `errors_prefixed`, and also turns an OSError into an error that the user can act on."""
    with errors_prefixed(name):
        try:
            yield
        except (FileNotFoundError, NotADirectoryError):
            raise NotFound("no such file or folder. Check the path.") from None
        except OSError as error:
            raise Invalid(
                f"it cannot be read ({error.strerror}). Check its path and permissions, "
                "and close any program that has it open."
            ) from None
