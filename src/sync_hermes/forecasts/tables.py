"""What forecasts keep beside the choices. All of it can be derived from them again."""

from sqlalchemy import JSON, Column, Integer, LargeBinary, Table

from sync_hermes.core.schema import metadata, owned_by

option_readings = Table(
    "option_readings",
    metadata,
    owned_by("scenario_id", "scenarios", primary_key=True),
    Column("options", JSON, nullable=False),  # Those stated, and those taken.
    Column("vectors", LargeBinary, nullable=False),  # A row for each, in little-endian float16.
)

forecast_fits = Table(
    "forecast_fits",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    Column("choices", Integer, nullable=False),  # How many the team had then.
    Column("fit", JSON(none_as_null=True)),  # Null where too few of them fill groups.
)
