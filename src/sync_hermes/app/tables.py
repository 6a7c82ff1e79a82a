from sqlalchemy import Column, Table, Text

from sync_hermes.core.schema import metadata

# One row: the version with which all that is derived from the choices was learned.
learned = Table("learned", metadata, Column("version", Text, primary_key=True))
