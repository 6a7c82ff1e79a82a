"""What a turn needs before it starts: a model that works, and for a cron job, the home's `.env`."""

import os
import sys
from collections.abc import Mapping
from typing import Any

from ...shared import hermes
from ..events import Breach, Kind, ToolCall, Turn
from ..model_config import fallbacks_of, model_in
from ..places import Places
from .base import RuleGroup

_MODEL = "gates.valid_model"
_ENV = "gates.cron_needs_env"
_SILENCES = ("[SILENT]", "NO_REPLY")  # Hermes delivers these to nobody, unless we add to them.


class Prerequisites(RuleGroup):
    def __init__(self, places: Places) -> None:
        self._places = places

    def refuse(self, turn: Turn) -> Breach | None:
        if turn.rules[_ENV] and turn.kind is Kind.CRON and not self._has_env():
            return Breach(_ENV, f"Aborted by a rule: {self._advice()}")
        return None

    def block(self, call: ToolCall) -> Breach | None:
        is_about_jobs = call.name in hermes.names_of("cronjob")
        creates = is_about_jobs and call.text("action").strip().lower() == "create"
        if creates and call.turn.rules[_ENV] and not self._has_env():
            return Breach(_ENV, f"No job was made: {self._advice()} Ask the user, then try again.")
        return None

    def divert(self, turn: Turn) -> Breach | None:
        """Uses the fallback when no model is configured, in place of Hermes's own default."""
        if not turn.rules[_MODEL] or len(turn.routes) > 1 or turn.kind.is_subagent:
            return None
        settings, [(provider, model)] = _settings(), turn.routes
        if not settings or model_in(settings) or turn.kind is Kind.CRON or _was_asked_for(model):
            return None
        its_pick = hermes.call("hermes_cli.models", "get_default_model_for_provider", provider)
        is_its_pick = model in ("", its_pick) and not _is_a_fallback(model, settings)
        if is_its_pick and any(map(_is_usable, fallbacks_of(settings))):
            return Breach(_MODEL, "config.yaml names no model.")
        return None

    def amend(self, turn: Turn, answer: str) -> str | None:
        if not (turn.rules[_MODEL] and turn.routes) or answer.strip() in _SILENCES:
            return None
        first, last, settings = turn.routes[0], turn.routes[-1], _settings()
        if first == last and not _is_a_fallback(last.model, settings):
            return None
        # Where the provider is unknown or has no key, Hermes has fallen back before the turn began.
        configured = model_in(settings)
        if first == last and (_same(last.model, configured) or _was_asked_for(last.model)):
            return None
        failed = configured if first == last else configured and first.model
        cause = f"in place of {failed}" if failed else "since config.yaml names no model"
        return (
            f"Note: the fallback model {last.model} ({last.provider}) gave this answer, {cause}. "
            "`hermes model` sets the provider and model."
        )

    def _has_env(self) -> bool:
        return self._places.env.is_file() and os.access(self._places.env, os.R_OK)

    def _advice(self) -> str:
        """Short, since Hermes delivers only the start of a job's error."""
        return f"a cron job needs {self._places.env}. Create it, with the keys that jobs use."


def _settings() -> Mapping[str, Any]:
    return hermes.call("hermes_cli.config", "load_config") or {}


def _same(model: str, other: str) -> bool:
    """Hermes adds or drops a vendor's prefix to suit the provider."""
    return model.rpartition("/")[2].lower() == other.rpartition("/")[2].lower()


def _is_a_fallback(model: str, settings: Mapping[str, Any]) -> bool:
    return any(_same(model, str(one["model"])) for one in fallbacks_of(settings))


def _was_asked_for(model: str) -> bool:
    """Whether the user chose this model, with `--model` or HERMES_MODEL."""
    given = [os.environ.get("HERMES_MODEL"), *(one.removeprefix("--model=") for one in sys.argv)]
    return any(_same(model, one) for one in given if one)


def _is_usable(fallback: Mapping[str, Any]) -> bool:
    """Whether the fallback has a key. If not, Hermes's default model is better than no answer."""
    client, _ = hermes.call(
        "agent.auxiliary_client",
        "resolve_provider_client",
        fallback["provider"],
        model=fallback["model"],
        explicit_base_url=fallback.get("base_url"),
        explicit_api_key=fallback.get("api_key") or os.environ.get(fallback.get("key_env") or ""),
    ) or (None, None)
    return client is not None
