"""The hooks that hold skill locks inside Hermes."""

import json
import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .installation import Installation
from .locks.edits import TOOLS, edits_of
from .locks.exchanging import Json, RefusedError
from .locks.gate import Gate
from .locks.keeper import Report
from .locks.mirror import Mirror
from .service import Service, ServiceError

_EXCHANGE_SECONDS = 2
_REST_SECONDS = 30  # After the service failed, a tool call does not wait for it again.
_TRANSFER_SECONDS = 15
_CALLS_KEPT = 100
_log = logging.getLogger(__name__)


class Guard:
    def __init__(self, plugin_folder: Path) -> None:
        self._folder, self._home = plugin_folder, plugin_folder.parent.parent
        self._mirror = Mirror(self._home / "skills", has_categories=True)
        keeper = self._mirror.keeper
        self._gate = Gate(keeper, [plugin_folder, keeper.copy.folder])
        self._failed_at: float | None = None
        self._logged: set[str] = set()  # A fault is remarked on at every check while it lasts.
        self._notices: dict[str, str | None] = {}  # By call, since each hook may have its thread.

    def before_turn(self, **_: object) -> dict[str, str] | None:
        self._mirror.others = _from_hermes("agent.skill_utils", "get_external_skills_dirs") or ()
        notice = _notice(self._keep("Changed outside a tool call.", always_exchange=True))
        return {"context": notice} if notice else None

    def after_turn(self, **_: object) -> None:
        self._keep("Changed outside a tool call.")

    def before_tool(
        self, *, tool_name: str = "", args: Any = None, task_id: str = "", **_: object
    ) -> dict[str, str] | None:
        if tool_name == "skill_view":  # A process in the background may have been at work.
            self._keep("Changed outside a tool call.")
        if tool_name not in TOOLS:
            return None
        try:
            refusal = self._refusal(tool_name, args or {}, task_id)
        except Exception as error:  # Hermes would let the call through.
            _log.exception("The skill lock's gate failed")
            refusal = (
                f"Skill locks could not be checked ({type(error).__name__}), so this call was not "
                "carried out. Ask the user to run `sync-hermes doctor`."
            )
        return {"action": "block", "message": refusal} if refusal else None

    def after_tool(self, *, tool_name: str = "", **about: object) -> None:
        self._notices[_call_in(about)] = _notice(self._keep(_reason(tool_name)))
        for call in list(self._notices)[:-_CALLS_KEPT]:
            self._notices.pop(call, None)

    def add_notice(
        self, *, tool_name: str = "", result: object = None, **about: object
    ) -> str | None:
        try:
            notice = self._notices.pop(_call_in(about))
        except KeyError:  # After 0.19, this hook comes first.
            notice = _notice(self._keep(_reason(tool_name)))
        if not (notice and isinstance(result, str)):
            return None
        with suppress(TypeError, ValueError):
            return json.dumps({**json.loads(result), "skill_lock": notice}, ensure_ascii=False)
        return f"{result}\n\n{notice}"

    def _refusal(self, tool_name: str, args: Mapping[str, Any], task_id: str) -> str | None:
        def resolve(path: str) -> Path:
            # Hermes knows the terminal's working folder, from which a relative path starts.
            found = _from_hermes(
                "tools.file_tools", "_resolve_path_for_task", path, task_id or "default"
            )
            return Path(found or path).expanduser().resolve()

        copy = self._mirror.keeper.copy
        with copy.opened():
            if copy.is_damaged:
                raise ValueError("the local copy of the locks is damaged")
            return self._gate.refusal(edits_of(tool_name, args), resolve, _reason(tool_name))

    def _keep(self, reason: str, *, always_exchange: bool = False) -> Report:
        report = Report()
        try:
            if always_exchange or (self._mirror.check(reason, report) and not self._is_resting()):
                service = Installation.read(self._folder).service(self._home)
                self._mirror.sync(_Skills(service), reason, report, _EXCHANGE_SECONDS)
                self._failed_at = None
        except (ServiceError, RefusedError):
            self._failed_at = time.monotonic()
        except Exception:
            _log.exception("Skills could not be checked")
        for remark in report.remarks:
            if remark not in self._logged:
                self._logged.add(remark)
                _log.warning("%s", remark)
        if report.restored or report.fetched:
            _from_hermes(
                "agent.prompt_builder", "clear_skills_system_prompt_cache", clear_snapshot=True
            )
        return report

    def _is_resting(self) -> bool:
        return self._failed_at is not None and time.monotonic() - self._failed_at < _REST_SECONDS


class _Skills:
    def __init__(self, service: Service) -> None:
        self._service = service

    def list(self, limit: int, offset: int) -> Json:
        return dict(self._service.call(f"/skills?limit={limit}&offset={offset}"))

    def get(self, name: str) -> Json:
        return self._of_skill(name, None)

    def put(self, name: str, change: Json) -> Json:
        return self._of_skill(name, change)

    def _of_skill(self, name: str, change: Json | None) -> Json:
        path, method = f"/skills/{quote(name, safe='')}", "PUT" if change else "GET"
        try:
            return dict(self._service.call(path, change, method=method, seconds=_TRANSFER_SECONDS))
        except ServiceError as error:
            if error.status in (404, 409, 413, 422):
                raise RefusedError(error.status) from None
            raise


def _call_in(about: Mapping[str, object]) -> str:
    return " ".join(str(about.get(name)) for name in ("task_id", "api_request_id", "tool_call_id"))


def _reason(tool_name: str) -> str:
    is_review = _from_hermes("tools.skill_provenance", "is_background_review")
    return f"By {tool_name}{', in a background review' if is_review else ''}."


def _notice(report: Report) -> str | None:
    if not report.restored:
        return None
    return (
        f"The user has locked the skill {', '.join(sorted(set(report.restored)))}. "
        "A change to it, or another file that took its name, was undone and kept for them to see. "
        "Tell them, and do not try another way."
    )


def _from_hermes(module: str, function: str, *args: object, **named: object) -> Any:
    """None where this release of Hermes has no such function."""
    try:
        return getattr(import_module(module), function)(*args, **named)
    except (ImportError, AttributeError, TypeError):
        return None
