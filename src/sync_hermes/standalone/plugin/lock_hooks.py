"""The hooks that enforce skill locks inside Hermes."""

import json
import logging
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ..shared import hermes
from ..shared.installation import Installation
from ..shared.request_text import rewrite_texts
from ..shared.service import Service, ServiceError
from .locks.edits import TOOLS, edits_of
from .locks.exchange import Json, RefusedError
from .locks.gate import Gate
from .locks.mirror import Mirror
from .locks.tracker import Report
from .preloaded import Preloaded

_START_SECONDS = 3
_EXCHANGE_SECONDS = 2
_BACKOFF_SECONDS = 30  # After a failure, tool calls skip the service for this long.
_TRANSFER_SECONDS = 15
_CALLS_KEPT = 100
_OUTSIDE_A_CALL = "Changed outside a tool call."
_log = logging.getLogger(__name__)


class LockHooks:
    def __init__(self, plugin_folder: Path) -> None:
        self._folder, self._home = plugin_folder, plugin_folder.parent.parent
        self._mirror = Mirror(self._home / "skills", has_categories=True)
        tracker = self._mirror.tracker
        self._gate = Gate(tracker, [plugin_folder, tracker.copy.folder])
        self._failed_at: float | None = None
        self._logged: set[str] = set()  # Log each remark once, though every check repeats it.
        # By tool call, since hooks may run on different threads.
        self._notices: dict[str, str | None] = {}
        self._preloaded = Preloaded()
        self._has_had_a_turn = False

    def at_start(self) -> None:
        """Restores locked skills from the local copy, before Hermes preloads any.

        This runs in a thread with a time limit, since another Hermes may hold the copy's file lock
        while it waits for the service.
        """
        folders = self._find_folders()
        check = partial(self._enforce, _OUTSIDE_A_CALL, offline=True)
        checking = threading.Thread(target=copy_context().run, args=(check,), name="sync-locks")
        checking.start()
        checking.join(_START_SECONDS)
        self._preloaded.remember(folders)

    def before_turn(self, **_: object) -> dict[str, str] | None:
        if not self._has_had_a_turn:  # Another process may have synced since the start.
            self._has_had_a_turn = True
            self._preloaded.note_changes()
        self._preloaded.remember(self._find_folders())
        report = self._enforce(_OUTSIDE_A_CALL, always_exchange=True)
        if report.restored or report.fetched:
            self._preloaded.note_changes()
        notice = _notice(report)
        return {"context": notice} if notice else None

    def correct_preloaded(self, *, request: dict[str, Any], **_: object) -> dict[str, Any] | None:
        if not self._preloaded.has_changes:
            return None
        rewrite_texts(request, self._preloaded.corrected)
        return {"request": request}

    def after_turn(self, **_: object) -> None:
        self._enforce(_OUTSIDE_A_CALL)

    def before_tool(
        self, *, tool_name: str = "", args: Any = None, task_id: str = "", **_: object
    ) -> dict[str, str] | None:
        if not self._has_had_a_turn:  # The service may have a lock that the local copy lacks.
            self.before_turn()
        if tool_name == "skill_view":  # A background process may have changed the skill.
            self._enforce(_OUTSIDE_A_CALL)
        if tool_name not in TOOLS:
            return None
        try:
            refusal = self._refusal(tool_name, args or {}, task_id)
        except Exception as error:  # Hermes would allow the call if this hook raised.
            _log.exception("The skill lock's gate failed")
            refusal = (
                f"Skill locks could not be checked ({type(error).__name__}), so this call was not "
                "carried out. Ask the user to run `sync-hermes doctor`."
            )
        return {"action": "block", "message": refusal} if refusal else None

    def after_tool(self, *, tool_name: str = "", **about: object) -> None:
        self._notices[_call_in(about)] = _notice(self._enforce(_reason(tool_name)))
        for call in list(self._notices)[:-_CALLS_KEPT]:
            self._notices.pop(call, None)

    def add_notice(
        self, *, tool_name: str = "", result: object = None, **about: object
    ) -> str | None:
        try:
            notice = self._notices.pop(_call_in(about))
        except KeyError:  # After Hermes 0.19, this hook runs before `after_tool`.
            notice = _notice(self._enforce(_reason(tool_name)))
        if not (notice and isinstance(result, str)):
            return None
        with suppress(TypeError, ValueError):
            return json.dumps({**json.loads(result), "skill_lock": notice}, ensure_ascii=False)
        return f"{result}\n\n{notice}"

    def _refusal(self, tool_name: str, args: Mapping[str, Any], task_id: str) -> str | None:
        def resolve(path: str) -> Path:
            # Only Hermes knows the terminal's working folder, where relative paths start.
            found = hermes.call(
                "tools.file_tools", "_resolve_path_for_task", path, task_id or "default"
            )
            return Path(found or path).expanduser().resolve()

        copy = self._mirror.tracker.copy
        with copy.opened():
            if copy.is_damaged:
                raise ValueError("the local copy of the locks is damaged")
            return self._gate.refusal(edits_of(tool_name, args), resolve, _reason(tool_name))

    def _find_folders(self) -> list[Path]:
        self._mirror.others = hermes.call("agent.skill_utils", "get_external_skills_dirs") or ()
        return [self._mirror.tracker.root, *self._mirror.others]

    def _enforce(
        self, reason: str, *, always_exchange: bool = False, offline: bool = False
    ) -> Report:
        report = Report()
        try:
            if offline:
                self._mirror.check(reason, report)
            elif always_exchange or (
                self._mirror.check(reason, report) and not self._is_backing_off()
            ):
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
            hermes.call(
                "agent.prompt_builder", "clear_skills_system_prompt_cache", clear_snapshot=True
            )
        return report

    def _is_backing_off(self) -> bool:
        return self._failed_at is not None and time.monotonic() - self._failed_at < _BACKOFF_SECONDS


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
    is_review = hermes.call("tools.skill_provenance", "is_background_review")
    return f"By {tool_name}{', in a background review' if is_review else ''}."


def _notice(report: Report) -> str | None:
    if not report.restored:
        return None
    return (
        f"The user has locked the skill {', '.join(sorted(set(report.restored)))}. "
        "A change to it, or another file that took its name, was undone and kept for them to see. "
        "Tell them, and do not try another way."
    )
