"""A file's bytes, or a refusal that says why not."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sync_hermes.choices.readers.limits import MAX_BYTES, check_size
from sync_hermes.core.errors import Invalid, NotFound, TooLarge
from sync_hermes.core.text import one_line


def read_file(path: Path) -> bytes:
    with path.open("rb") as file:
        check_size(os.fstat(file.fileno()).st_size)
        # A pipe states no size.
        data = file.read(MAX_BYTES + 1)
    check_size(len(data))
    return data


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Start each refusal with the name of the file that it is about."""
    try:
        yield
    except (Invalid, NotFound, TooLarge) as error:
        error.args = (f"{one_line(name)}: {error}",)
        raise


@contextmanager
def opening(name: str) -> Iterator[None]:
    """Like `naming`, for work on disk: what the system refuses becomes a refusal of ours."""
    with naming(name):
        try:
            yield
        except (FileNotFoundError, NotADirectoryError):
            raise NotFound("no such file or folder. Check the path.") from None
        except OSError as error:
            raise Invalid(
                f"it cannot be read ({error.strerror}). Check its path and permissions, "
                "and close any program that has it open."
            ) from None
