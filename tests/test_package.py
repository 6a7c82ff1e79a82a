"""The wheel, in an environment of its own. It borrows our libraries, and not our source."""

import configparser
import subprocess
import sysconfig
import venv
from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder

from tests.needs import ROOT
from tests.support.installed import Installed, do_the_main_job


def install(wheel, folder):
    """A path in a .pth file is not searched for others, such as the editable install's."""
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/*/site-packages")
    wheel.extractall(packages)
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    entries = configparser.ConfigParser()
    entries.read(packages.glob("*.dist-info/entry_points.txt"))
    for name, entry in entries["console_scripts"].items():
        module, function = entry.split(":")
        script = folder / "bin" / name
        script.write_text(f"#!{folder}/bin/python\nfrom {module} import {function}\n{function}()")
        script.chmod(0o755)


def test_the_wheel_holds_every_file_and_does_the_main_job_without_the_checkout(tmp_path):
    [built] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT / "src", text=True)

    with ZipFile(built) as wheel:
        assert "sync_hermes/people/signals/text/weights.npz" in tracked
        assert set(tracked.split("\0")[:-1]) - set(wheel.namelist()) == set()
        install(wheel, tmp_path / "venv")

    do_the_main_job(Installed(tmp_path / "venv", tmp_path))
