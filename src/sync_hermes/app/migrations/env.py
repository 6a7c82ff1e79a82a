"""Alembic runs this file. The connection, its lock and its commit are `migrate`'s."""

from alembic import context

from sync_hermes.app.migrations import VERSION_TABLE

context.configure(
    connection=context.config.attributes["connection"],
    version_table=VERSION_TABLE,
    transactional_ddl=True,
)
context.run_migrations()
