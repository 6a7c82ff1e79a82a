"""Alembic runs this file. `migrate` opens the connection, takes the lock and commits."""

from alembic import context

from sync_hermes.app.migrations import VERSION_TABLE

context.configure(
    connection=context.config.attributes["connection"],
    version_table=VERSION_TABLE,
    transactional_ddl=True,
)
context.run_migrations()
