"""Data that forecasts derive from the choices. All of it can be computed again."""

from sqlalchemy import JSON, Column, Integer, LargeBinary, Table

from sync_hermes.core.schema import metadata, owned_by

option_readings = Table(
    "option_readings",
    metadata,
    owned_by("scenario_id", "scenarios", primary_key=True),
    Column("options", JSON, nullable=False),  # Both stated and written-in options.
    Column("vectors", LargeBinary, nullable=False),  # A row for each, in little-endian float16.
)

forecast_fits = Table(
    "forecast_fits",
    metadata,
    owned_by("team_id", "teams", primary_key=True),
    # The number of published votes at the time of the fit.
    Column("choices", Integer, nullable=False),
    Column("fit", JSON(none_as_null=True)),  # Null if too few votes were usable.
)
