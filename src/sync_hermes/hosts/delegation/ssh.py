"""Sends one request through the system's `ssh`. All variable data goes on standard input."""

import json
import shutil
import subprocess
import tempfile
from typing import IO, Any

from sync_hermes.core.errors import Unavailable
from sync_hermes.core.text import shorten
from sync_hermes.hosts.delegation.remotes import Remote
from sync_hermes.standalone.contracts.protocol import REPLY

# Given on the command line, so that they override the user's SSH config.
_OPTIONS = (
    *("BatchMode=yes", "StrictHostKeyChecking=yes", "NoHostAuthenticationForLocalhost=no"),
    *("ForwardAgent=no", "ForwardX11=no", "ClearAllForwardings=yes", "RemoteCommand=none"),
    *("ConnectTimeout=15", "ServerAliveInterval=15", "ServerAliveCountMax=4"),
)
_LONGEST_REPLY = 8 << 20
_SSH_FAILED = 255


class NoReply(Unavailable):
    """No reply arrived, so the request may or may not have been carried out."""

    def __init__(self, message: str, *, was_reached: bool) -> None:
        super().__init__(message)
        self.was_reached = was_reached


def exchange(
    remote: Remote, destination: str, command: str, sent: str, seconds: int = 120
) -> dict[str, Any]:
    if not (ssh := shutil.which("ssh")):
        raise Unavailable("There is no `ssh` on the path. Install OpenSSH's client.")
    words = [ssh, "-T", *(f"-o{option}" for option in _OPTIONS)]
    words += ["-F", remote.ssh_config] if remote.ssh_config else []
    words += ["-p", str(remote.port)] if remote.port else []
    # Files and not pipes: a control master would hold a pipe open, and a flood would fill memory.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            code = subprocess.run(
                [*words, "--", destination, command],
                input=sent.encode(),
                stdout=output,
                stderr=errors,
                timeout=seconds,
            ).returncode
        except subprocess.TimeoutExpired:
            message = f"{remote.name} did not answer in {seconds} seconds."
            raise NoReply(message, was_reached=True) from None
        printed, complaint = _end_of(output, _LONGEST_REPLY), _end_of(errors, 4_000)
    try:
        return dict(json.loads(f"\n{printed}".rpartition(f"\n{REPLY}")[2].partition("\n")[0]))
    except (RecursionError, TypeError, ValueError):
        was_reached = code != _SSH_FAILED
        raise NoReply(_cause(remote, destination, complaint), was_reached=was_reached) from None


def _end_of(file: IO[bytes], most: int) -> str:
    file.seek(max(0, file.seek(0, 2) - most))
    return file.read().decode(errors="replace")


def _cause(remote: Remote, destination: str, complaint: str) -> str:
    if "Host key verification failed" in complaint:
        return (
            f"The host key of {destination} is unknown, or has changed. Compare its fingerprint, "
            f"and accept it yourself with `ssh {destination}`."
        )
    if "can't open file" in complaint:
        return (
            f"{remote.name} has no worker. Start with `sync-hermes delegate deployment-plan "
            f"--remote {remote.name}`."
        )
    last = shorten(complaint.strip().rpartition("\n")[2], 300) or "The connection ended."
    return f"{remote.name} gave no reply. {last}"
