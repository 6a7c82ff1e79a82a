"""Installs or rolls back the worker. Each needs its own confirmation phrase."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sync_hermes.core.errors import Conflict, Forbidden, Invalid, SyncError, Unavailable
from sync_hermes.hosts.delegation import replies
from sync_hermes.hosts.delegation.link import Link, Reply
from sync_hermes.hosts.delegation.release import Release
from sync_hermes.hosts.delegation.ssh import NoReply, exchange
from sync_hermes.standalone.contracts.modes import sha256_of
from sync_hermes.standalone.contracts.protocol import PROTOCOL, REPLY


@dataclass(frozen=True)
class Plan:
    link: Link
    release: Release
    state: dict[str, Any]
    faults: list[str]
    installed_policy: dict[str, Any] | None

    @property
    def is_current(self) -> bool:
        return self.state["current"] == self.release.id and not self.faults

    @property
    def install_phrase(self) -> str:
        return self._phrase("INSTALL", self.release.id)

    @property
    def rollback_phrase(self) -> str | None:
        return self.state["previous"] and self._phrase("ROLLBACK", self.state["previous"])

    def _phrase(self, verb: str, to: str) -> str:
        """Builds a phrase that changes if the machine, the release or the installed state does."""
        remote = self.link.remote
        bound = json.dumps([self.link.expected, remote.worker_path, self.state, to])
        return f"{verb} HERMES WORKER {remote.name} {sha256_of(bound)[:12]}"


def plan(link: Link) -> Plan:
    found = _order(link, "inspect")
    return Plan(
        link, Release.of(link.remote.policy), found["state"], found["faults"], found["policy"]
    )


def install(link: Link, phrase: str) -> Reply:
    planned = plan(link)
    _check(phrase, planned.install_phrase)
    release, envelope = planned.release, json.dumps({"protocol": PROTOCOL, "action": "identify"})
    carried = {"files": release.files, "listing": release.listing, "envelope": envelope}
    return _change(planned, "install", release.id, **carried)


def rollback(link: Link, phrase: str) -> Reply:
    planned = plan(link)
    if not planned.rollback_phrase:
        raise Conflict(f"{link.remote.name} has no earlier release to go back to.")
    _check(phrase, planned.rollback_phrase)
    return _change(planned, "rollback", planned.state["previous"])


def _check(given: str, phrase: str) -> None:
    if given != phrase:
        raise Invalid(
            "That is not the phrase for this, as things now stand. Nothing was changed. "
            "`sync-hermes delegate deployment-plan` shows it."
        )


def _change(planned: Plan, action: str, release: str, **carried: object) -> Reply:
    link, which = planned.link, {"before": planned.state, "release": release}
    try:
        return _order(link, action, **which, **carried)
    except NoReply as error:
        try:
            _order(link, "undo", **which)
        except SyncError:
            raise Unavailable(f"{error} The next install or rollback first undoes it.") from None
        raise Unavailable(f"{error} It was undone, and all is as before.") from None


def _order(link: Link, action: str, **fields: object) -> Reply:
    """Runs the installer on the remote. Its call comes last, so a cut script does nothing."""
    remote = link.remote
    order = {"action": action, "root": remote.worker_path, "expect": link.expected, "reply": REPLY}
    source = Path(__file__).with_name("installer.py").read_text("utf-8")
    script = f"{source}\nmain(json.loads({json.dumps(order | fields)!r}))\n"
    reply = exchange(remote, remote.install_ssh or remote.ssh, f"{remote.python} -I -", script)
    if "release" in reply:  # Only the worker's replies have this field.
        raise Forbidden(
            f"This key reaches only the worker of {remote.name}, as it should. Name an alias with "
            "a key of your own by `sync-hermes delegate remote set --install-ssh`."
        )
    link.checked(reply)
    return reply if action == "undo" else replies.check(reply, replies.InstallerReply, remote.name)
