from sqlalchemy import Column, Table, Text

from sync_hermes.core.schema import metadata

# One row: the version of the method and weights with which all derived data was computed.
learned = Table("learned", metadata, Column("version", Text, primary_key=True))
