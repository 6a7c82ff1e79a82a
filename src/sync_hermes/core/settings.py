"""Every setting, read from the environment in one place."""

import os
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Self

from sync_hermes.core.errors import Invalid
from sync_hermes.core.text import shorten
from sync_hermes.core.urls import is_loopback, service_url

Network = IPv4Network | IPv6Network


@dataclass(frozen=True)
class LlmSettings:
    url: str = field(repr=False)
    model: str
    key: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class SnapshotSettings:
    key: str | None = field(default=None, repr=False)
    stand_in: str | None = None


@dataclass(frozen=True)
class MonitoringSettings:
    log_level: str = "warning"
    metrics_key: str | None = field(default=None, repr=False)
    drain_seconds: int = 0


@dataclass(frozen=True)
class Settings:
    home: Path
    database_url: str | None = field(default=None, repr=False)
    pool_size: int = 15
    url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    tenant: str = "default"
    rate_limit: int = 600
    model_dir: Path | None = None
    encryption_key: str | None = field(default=None, repr=False)
    backup_first: bool = True
    llm: LlmSettings | None = None
    evaluate_with_llm: bool = False
    fathom_stand_in: str | None = None
    push_networks: tuple[Network, ...] = ()
    snapshot: SnapshotSettings = SnapshotSettings()
    monitoring: MonitoringSettings = MonitoringSettings()

    @classmethod
    def from_environment(cls) -> Self:
        return cls(
            home=_folder("SYNC_HOME") or _default_home(),
            database_url=_text("SYNC_DATABASE_URL"),
            pool_size=_pool_size(cls.pool_size),
            url=_text("SYNC_URL"),
            api_key=_text("SYNC_API_KEY"),
            tenant=_text("SYNC_TENANT") or cls.tenant,
            rate_limit=_count("SYNC_RATE_LIMIT", cls.rate_limit),
            model_dir=_folder("SYNC_MODEL_DIR"),
            encryption_key=_text("SYNC_ENCRYPTION_KEY"),
            backup_first=_text("SYNC_BACKUP_FIRST") != "no",
            llm=_llm(),
            evaluate_with_llm=_evaluate_with_llm(),
            fathom_stand_in=_stand_in("SYNC_FATHOM_STAND_IN"),
            push_networks=_networks("SYNC_PUSH_NETWORKS"),
            snapshot=_snapshot(),
            monitoring=_monitoring(),
        )


def _pool_size(default: int) -> int:
    """Reads the pool size. The minimum is 2, which a backup and an upgrade each need at once."""
    size = _text("SYNC_DATABASE_POOL_SIZE") or str(default)
    if size not in map(str, range(2, 201)):
        raise Invalid(f"SYNC_DATABASE_POOL_SIZE is '{shorten(size)}'. Set it to 2 to 200.")
    return int(size)


def _llm() -> LlmSettings | None:
    url, model = _text("SYNC_LLM_URL"), _text("SYNC_LLM_MODEL")
    if not (url or model):
        return None
    if not (url and model and url.startswith(("http://", "https://"))):
        raise Invalid(
            "An LLM needs both SYNC_LLM_URL, such as http://127.0.0.1:8080/v1, and SYNC_LLM_MODEL."
        )
    return LlmSettings(url, model, _text("SYNC_LLM_KEY"))


def _evaluate_with_llm() -> bool:
    predictor = _text("SYNC_SHADOW_PREDICTOR") or "sync"
    if predictor not in ("sync", "llm"):
        raise Invalid(f"SYNC_SHADOW_PREDICTOR is '{shorten(predictor)}'. Set it to sync or llm.")
    if predictor == "llm" and not _llm():
        raise Invalid("SYNC_SHADOW_PREDICTOR is llm. Set SYNC_LLM_URL and SYNC_LLM_MODEL too.")
    return predictor == "llm"


def _snapshot() -> SnapshotSettings:
    key = _text("SYNC_SNAPSHOT_KEY")
    if key and not key.isascii():
        raise Invalid("SYNC_SNAPSHOT_KEY holds characters that no key has. Copy it again.")
    return SnapshotSettings(key, _stand_in("SYNC_SNAPSHOT_STAND_IN"))


def _monitoring() -> MonitoringSettings:
    level, key = _text("SYNC_LOG_LEVEL") or "warning", _text("SYNC_METRICS_KEY")
    drain = _text("SYNC_DRAIN_SECONDS") or "0"
    if level.lower() not in ("info", "warning", "error"):
        raise Invalid(f"SYNC_LOG_LEVEL is '{shorten(level)}'. Set it to info, warning or error.")
    if key and not (key.isascii() and 32 <= len(key) <= 200):
        raise Invalid(
            "SYNC_METRICS_KEY must be 32 to 200 ASCII characters. `openssl rand -hex 32` makes one."
        )
    if drain not in map(str, range(301)):
        raise Invalid(f"SYNC_DRAIN_SECONDS is '{shorten(drain)}'. Set it to 0 to 300.")
    return MonitoringSettings(level.lower(), key, int(drain))


def _stand_in(name: str) -> str | None:
    url = _text(name)
    if url and not is_loopback(service_url(url)):
        raise Invalid(f"{name} is for tests, and must be an address on this machine.")
    return url


def _networks(name: str) -> tuple[Network, ...]:
    listed = (_text(name) or "").replace(",", " ").split()
    try:
        return tuple(ip_network(one, strict=False) for one in listed)
    except ValueError:
        raise Invalid(f"Set {name} to addresses or networks, as in 127.0.0.1,10.0.0.0/8.") from None


def _text(name: str) -> str | None:
    value = os.environ.get(name, "").strip()
    if not value.isprintable():
        raise Invalid(f"{name} holds a character that is not text. Set it again.")
    return value or None


def _folder(name: str) -> Path | None:
    value = _text(name)
    return Path(value).expanduser().absolute() if value else None


def _count(name: str, default: int) -> int:
    value = _text(name)
    if value is None:
        return default
    if not (value.isascii() and value.isdigit() and len(value) < 10):
        raise Invalid(f"{name} is '{shorten(value)}'. Set it to a whole number, or 0 for no limit.")
    return int(value)


def _default_home() -> Path:
    from platformdirs import user_data_path

    return user_data_path("sync-hermes", appauthor=False)
