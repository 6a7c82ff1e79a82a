from sqlalchemy import Column, Index, Table, Text

from sync_hermes.core.schema import Instant, metadata, optional_reference, owned_by

contracts = Table(
    "contracts",
    metadata,
    owned_by("tenant_id", "tenants", primary_key=True),
    Column("id", Text, primary_key=True),
    owned_by("task_id", "tasks"),  # The ledger task, with the title, requester, state and history.
    Column("sha256", Text, nullable=False),
    Column("mode", Text, nullable=False),
    Column("remote", Text, nullable=False),
    Column("approval", Text, nullable=False),
    # These two are set only for signed approval, where the owner reads the contract on the service.
    optional_reference("owner_id", "people"),
    Column("encrypted_text", Text),
    Column("receipt", Text),
    Column("signature", Text),
    Column("sent_at", Instant),
    Column("status", Text),
    Index(None, "task_id"),
    Index(None, "owner_id"),
)

approval_keys = Table(
    "approval_keys",
    metadata,
    owned_by("tenant_id", "tenants", primary_key=True),
    Column("encrypted_key", Text, nullable=False),
)
