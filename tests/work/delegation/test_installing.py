"""The worker's install, verification and rollback, over a real sshd."""

import os
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from sync_hermes.core.errors import SyncError
from sync_hermes.hosts.delegation import deployment
from sync_hermes.hosts.delegation.link import Link
from sync_hermes.hosts.delegation.remotes import Remotes
from tests.support.remote import BARE_PYTHON, delegate, refused, script

BOX = ("--remote", "box")
# Replaces the remote's Python, and fails before the Nth change to the machine.
FAULTY = """#!{python}
import os, pathlib, signal, sys
order, source = pathlib.Path("{order}"), sys.stdin.read()
how, steps = order.read_text().split() if order.exists() and '"install"' in source else ("", 0)
left, last = int(steps), None

def count(event, about):
    global left, last
    writes = event == "open" and about[2] & os.O_WRONLY
    if writes or event in ("os.mkdir", "os.rename", "os.symlink", "os.remove", "subprocess.Popen"):
        if event == "os.mkdir" and os.path.exists(about[0]):
            return
        if "/.staged/sync_hermes/" in str(about[0]) and "/runner/shim" not in str(about[0]):
            return  # One file of the many stands for them all.
        if (left := left - 1) == 0:
            order.unlink()
            if how == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError(28, "No space left on device")

sys.addaudithook(count)
exec(source)
"""


def snapshot(folder):
    def content(path):
        return path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()

    return {path: (path.lstat().st_mode, content(path)) for path in folder.rglob("*")}


def link():
    return Link(Remotes(Path(os.environ["SYNC_HOME"])), "box")


def install():
    return deployment.install(link(), deployment.plan(link()).install_phrase)


def test_install_and_rollback_each_need_their_own_phrase(machine):
    machine.add()
    before = snapshot(machine.home)
    plan = delegate("deployment-plan", *BOX)
    assert (plan["installed"], plan["rollback_phrase"]) == (None, None)
    assert "not the phrase" in refused("install-remote", *BOX, "--phrase", "yes").stderr
    assert "No worker" in refused("verify-remote", *BOX).stderr
    assert snapshot(machine.home) == before

    first = delegate("install-remote", *BOX, "--phrase", plan["install_phrase"])["installed"]
    assert (first, delegate("verify-remote", *BOX)["ok"]) == (plan["release"], True)
    refused("install-remote", *BOX, "--phrase", plan["install_phrase"])

    delegate("remote", "allow", "box", "--mode", "INFRA_OBSERVE", "--target", "staging")
    assert "another release" in refused("verify-remote", *BOX).stderr
    assert '+      "staging"' in delegate("deployment-plan", *BOX)["policy_diff"]
    second = machine.install()["installed"]
    assert {one.name for one in (machine.root / "releases").iterdir()} == {first, second}

    plan = delegate("deployment-plan", *BOX)
    refused("rollback-remote", *BOX, "--phrase", plan["install_phrase"])
    delegate("rollback-remote", *BOX, "--phrase", plan["rollback_phrase"])
    assert (machine.tell_worker("identify")["release"], delegate("doctor")["is_current"]) == (
        first,
        False,
    )
    refused("rollback-remote", *BOX, "--phrase", plan["rollback_phrase"])


def test_an_install_destroys_nothing_in_a_folder_that_is_anothers(machine, monkeypatch):
    machine.add("--worker-path", "~/shop")
    script(machine.home / "shop/releases/v1/serve", "Theirs.")
    theirs = script(machine.home / "shop/previous/serve", "Theirs.")
    with pytest.raises(SyncError, match="previous is not the worker's"):
        install()
    theirs.parent.rename(machine.home / "shop/old")

    before, broken = snapshot(machine.home), deployment.Release({"worker": "import absent"})
    monkeypatch.setattr(deployment.Release, "of", lambda _: broken)
    with pytest.raises(SyncError, match="does not start"):
        install()

    assert snapshot(machine.home) == before


def test_the_agents_key_reaches_the_worker_alone(box):
    subprocess.run(box.ssh("touch ~/ran"), input=b"", capture_output=True)
    delegate("remote", "set", "box", "--install-ssh", "agent")

    assert "reaches only the worker" in refused("deployment-plan", *BOX).stderr
    assert not (box.home / "ran").exists()


@pytest.mark.parametrize("how", ["kill", "raise"])
@pytest.mark.parametrize("is_upgrade", [False, True])
def test_an_install_that_fails_at_any_step_leaves_all_as_it_was(machine, how, is_upgrade):
    order = machine.folder / "order"
    python = script(machine.folder / "python", FAULTY.format(python=BARE_PYTHON, order=order))
    machine.add("--python", python)
    for places in (3, 4) if is_upgrade else ():
        install()
        delegate("remote", "set", "box", "--runs-at-once", places)
    before, phrase = snapshot(machine.home), deployment.plan(link()).install_phrase

    for step in range(1, 100):
        order.write_text(f"{how} {step}")
        try:
            installed = deployment.install(link(), phrase)
            break
        except SyncError:
            assert snapshot(machine.home) == before, step

    assert (step > 12, installed["faults"]) == (True, [])


def test_the_next_install_undoes_one_whose_client_died_too(box, monkeypatch):
    order, before = box.folder / "order", snapshot(box.home)
    python = script(box.folder / "python", FAULTY.format(python=BARE_PYTHON, order=order))
    delegate("remote", "set", "box", "--python", python, "--runs-at-once", 3)
    planned = deployment.plan(link())
    order.write_text("kill 9")
    release = planned.release
    carried = {"files": release.files, "listing": release.listing, "envelope": ""}
    with pytest.raises(SyncError):
        deployment._order(link(), "install", before=planned.state, release=release.id, **carried)
    assert "interrupted" in deployment.plan(link()).faults[0]

    broken = replace(release, files=release.files | {"worker": "import absent"})
    monkeypatch.setattr(deployment.Release, "of", lambda _: broken)
    with pytest.raises(SyncError, match="does not start"):
        install()

    assert snapshot(box.home) == before


def test_verification_reads_the_real_bytes_and_modes_and_an_install_mends_them(box):
    release = (box.root / "current").resolve()
    gate = release / "sync_hermes/standalone/worker/gates/base.py"

    def edit(path, text):
        path.chmod(0o600)
        path.write_text(text)
        path.chmod(0o400)

    for spoil, fault in (
        (lambda: edit(gate, gate.read_text().replace("raise", "print")), "other bytes"),
        (lambda: edit(release / "listing.json", "{}"), "listing is missing or altered"),
        (lambda: gate.chmod(0o500), "has the mode 500"),
        (gate.unlink, "is missing"),
        (lambda: script(release / "sync_hermes/.notes.txt", ""), "executable, and not listed"),
        (lambda: script(release / "__pycache__/a.pyc", ""), "executable, and not listed"),
        (lambda: (release / "json.py").touch(), "json.py is not listed"),
        (lambda: (release / "lib").symlink_to("/usr/lib"), "not listed"),
        (lambda: gate.parent.chmod(0o777), "another user"),
    ):
        spoil()
        assert fault in " ".join(deployment.plan(link()).faults)
        assert install()["faults"] == []
    script(box.root / "state/locks/README", "")
    assert "executable, and not listed" in refused("verify-remote", *BOX).stderr
