"""Reads files of choices, in any supported format, into `ChoiceRow`s.

Each format becomes a grid of cells. The grid's header tells its layout; the layout gives each
column a role and turns cells into records; and `validation` makes each record a `ChoiceRow` or a
`BadRow`.
"""

from sync_hermes.people.choices.readers.doubts import Unsure
from sync_hermes.people.choices.readers.inputs import read_bytes, read_path, read_records
from sync_hermes.people.choices.readers.models import ParsedFile, ReadOptions

__all__ = ["ParsedFile", "ReadOptions", "Unsure", "read_bytes", "read_path", "read_records"]
