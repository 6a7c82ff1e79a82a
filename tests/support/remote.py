"""A remote machine: a real sshd on loopback, whose sessions get a scratch home with real Hermes."""

import getpass
import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from sync_hermes.standalone.contracts.protocol import PROTOCOL, REPLY
from tests.needs import hermes_bin, sshd
from tests.support.hermes import Hermes
from tests.support.ports import free_port
from tests.support.site import command, command_json

DONE = "It is done.\nACCEPTANCE: met\nBLOCKER: none\nSTATUS: COMPLETED"
# Outside our environment, so that the worker has the standard library alone.
BARE_PYTHON = sys._base_executable

_SSHD = """\
ListenAddress 127.0.0.1:{port}
HostKey {folder}/host
AuthorizedKeysFile {folder}/authorized_keys
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
SetEnv HOME={home}
"""
_ALIAS = """\
Host {alias}
  HostName 127.0.0.1
  Port {port}
  IdentityFile {folder}/{alias}
  IdentitiesOnly yes
  IdentityAgent none
  KexAlgorithms curve25519-sha256
  UserKnownHostsFile {folder}/known_hosts
  GlobalKnownHostsFile /dev/null
"""


def wait_for(condition, seconds=120):
    until = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < until
        time.sleep(0.05)
    return found


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def keygen(path):
    subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-C", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text().strip()


class Machine:
    """The alias `owner` has a shell. `agent` has the forced command that the manual gives."""

    def __init__(self, folder, model):
        self.folder, self.model, self.port = folder, model, free_port()
        self.home, self.ssh_config = folder / "home", folder / "ssh_config"
        self.root = self.home / ".local/share/sync-hermes-worker"
        self.identity = {"host": socket.gethostname(), "user": getpass.getuser()}
        self._numbers = count()
        self.home.mkdir(parents=True)
        (self.home / ".profile").write_text('PATH="$HOME/.local/bin:$PATH"\n')
        self.hermes = Hermes(self.home / ".hermes", model)
        self.allow()

        named = {"folder": folder, "port": self.port}
        forced = f"{BARE_PYTHON} -I ~/.local/share/sync-hermes-worker/current/worker"
        keys = [keygen(folder / "owner"), f'restrict,command="{forced}" {keygen(folder / "agent")}']
        (folder / "authorized_keys").write_text("\n".join(keys) + "\n")
        (folder / "known_hosts").write_text(f"[127.0.0.1]:{self.port} {keygen(folder / 'host')}\n")
        (folder / "sshd_config").write_text(_SSHD.format(home=self.home, **named))
        self.ssh_config.write_text(
            "".join(_ALIAS.format(alias=a, **named) for a in ("owner", "agent"))
        )

    def allow(self, *urls):
        """The launcher is Hermes's Python, kept to the test's own ports."""
        for url in urls:
            self.hermes.allow(url)
        given = self.hermes.environment()
        guard = " ".join(f"{name}='{given[name]}'" for name in ("PYTHONPATH", "ALLOWED_PORTS"))
        launch = f'#!/bin/sh\n{guard} exec {hermes_bin()}/python "$@"\n'
        script(self.home / "hermes/python3", launch)

    def add(self, *flags, name="box", **options):
        reached = ("--ssh", "agent", "--install-ssh", "owner", "--ssh-config", self.ssh_config)
        there = ("--python", BARE_PYTHON, "--hermes", "~/hermes/python3")
        return delegate("remote", "add", name, *reached, *there, *flags, **options)

    def install(self, **options):
        phrase = delegate("deployment-plan", "--remote", "box")["install_phrase"]
        return delegate("install-remote", "--remote", "box", "--phrase", phrase, **options)

    def file(self, content):
        path = self.folder / f"file-{next(self._numbers)}"
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def plan(self, mode="REPORT_ONLY", manifest=None, *flags, task="Do it.", **options):
        terms = ("--remote", "box", "--title", "A job", "--mode", mode, "--target", "hermes")
        bound = ("--action-manifest", self.file(manifest)) if manifest else ()
        return delegate("plan", *terms, "--task-file", self.file(task), *bound, *flags, **options)

    def approve(self, planned, **options):
        phrase = ("--phrase", planned["approval_phrase"])
        return delegate("approve", "--contract", planned["contract"], *phrase, **options)

    def start(self, planned, *steps):
        self.model.script, self.model.requests = list(steps), []
        if planned["approval"] == "phrase":
            self.approve(planned)
        return delegate("submit", "--contract", planned["contract"])["task_id"]

    def finish(self, task_id):
        delegate("status", "--task-id", task_id, "--wait", 200)
        return delegate("result", "--task-id", task_id)

    def run(self, planned, *steps):
        return self.finish(self.start(planned, *steps))

    def ssh(self, *command, alias="agent"):
        return ["ssh", "-T", "-F", str(self.ssh_config), alias, *command]

    def envelope(self, action, **fields):
        return json.dumps(
            {"protocol": PROTOCOL, "action": action, "expect": self.identity, **fields}
        )

    def tell_worker(self, action, **fields):
        """Past our client, as an agent with the key could."""
        sent = self.envelope(action, **fields)
        done = subprocess.run(self.ssh(), input=sent, capture_output=True, text=True, check=True)
        return json.loads(done.stdout.partition(REPLY)[2])

    @property
    def offered(self):
        return sorted(tool["function"]["name"] for tool in self.model.requests[0]["tools"])


def delegate(*arguments, **options):
    return command_json("delegate", *arguments, **options)


def refused(*arguments, **options):
    done = command("delegate", *arguments, "--json", check=False, **options)
    assert done.returncode == 1, done.stdout + done.stderr
    return done


@contextmanager
def remote_machine(folder, model):
    program, machine = sshd(), Machine(folder, model)
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # Its service would have made this.
    started = [program, "-De", "-f", folder / "sshd_config"]
    log = folder / "sshd.log"
    with log.open("w") as errors, subprocess.Popen(started, stderr=errors) as server:
        try:
            wait_for(lambda: "listening" in log.read_text() or server.poll() is not None)
            assert server.poll() is None, log.read_text()
            yield machine
        finally:
            server.terminate()
            for task in machine.root.glob("state/tasks/hdt-*"):
                (task / "cancel").touch()
