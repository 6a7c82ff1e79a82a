"""Sends requests to one remote, and checks that the expected host and user answer."""

import json
from typing import Any

from sync_hermes.core.errors import Conflict, error_for_status
from sync_hermes.core.text import shorten
from sync_hermes.hosts.delegation import replies
from sync_hermes.hosts.delegation.remotes import Remotes
from sync_hermes.hosts.delegation.ssh import exchange
from sync_hermes.standalone.contracts.protocol import PROTOCOL

Reply = dict[str, Any]


class Link:
    def __init__(self, remotes: Remotes, name: str) -> None:
        self._remotes, self.remote = remotes, remotes.get(name)

    @property
    def expected(self) -> dict[str, str | None]:
        return {"host": self.remote.host, "user": self.remote.user}

    def identify(self) -> Reply:
        """Asks for the host and user. It sends no task, so a wrong machine learns nothing."""
        return self._send({"action": "identify"})

    def ask(self, action: str, seconds: int = 120, /, **fields: object) -> Reply:
        if None in self.expected.values():
            self.identify()
        reply = self._send({"action": action, "expect": self.expected, **fields}, seconds)
        shape = replies.DoctorReply if action == "doctor" else replies.TaskReply
        return replies.check(reply, shape, self.remote.name)

    def checked(self, reply: Reply) -> Reply:
        """Checks a reply's host and user, pins any that were unknown, and raises its error."""
        replies.check(reply, replies.AnyReply, self.remote.name)
        found = {part: shorten(reply[part], 320) for part in self.expected}
        if any(known not in (None, found[part]) for part, known in self.expected.items()):
            host, user = (it or "any" for it in self.expected.values())
            raise Conflict(
                f"{self.remote.name} answered as {found['user']}@{found['host']}, and should be "
                f"{user}@{host}. Nothing was done. If the change is yours, say so with "
                "`sync-hermes delegate remote set --host --user`."
            )
        if found != self.expected:
            self.remote = self.remote.changed(**found)
            self._remotes.save(self.remote)
        if "error" in reply:
            raise error_for_status(
                reply.get("error_status", 500), shorten(str(reply["error"]), 600)
            )
        return reply

    def _send(self, envelope: Reply, seconds: int = 120) -> Reply:
        remote, sent = self.remote, json.dumps({"protocol": PROTOCOL, **envelope})
        return self.checked(exchange(remote, remote.ssh, self.worker_command, sent, seconds))

    @property
    def worker_command(self) -> str:
        return f"{self.remote.python} -I {self.remote.worker_path}/current/worker"
