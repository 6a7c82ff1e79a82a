"""Skills for tests, as files and as calls."""

import pytest

from sync_hermes.api import skills as api
from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.core.errors import Unavailable
from sync_hermes.hosts import skill_folder
from sync_hermes.standalone.plugin.locks.tracker import Report


def skill_text(name, body="Sign off with my first name."):
    return f"---\nname: {name}\ndescription: How I write.\n---\n\n{body}\n"


def write(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def on_disk(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


class Owner:
    """The person `member`, at the operator's command line."""

    def __init__(self, site):
        self.site = site
        site.operator.call(ADD_MEMBER, team="crew", person="member")

    def call(self, operation, name=None, **arguments):
        return self.site.operator.call(operation, person="member", name=name, **arguments)

    def put(self, name, text=None, **arguments):
        return self.call(
            api.PUT_SKILL, name, files={"SKILL.md": text or skill_text(name)}, **arguments
        )

    def lock(self, name):
        return self.call(api.LOCK_SKILL, name)

    def get(self, name, version=None):
        return self.call(api.GET_SKILL, name, version=version)

    def log(self, name):
        """Oldest first."""
        return self.call(api.GET_SKILL_LOG, name).versions[::-1]

    def proposals(self, name=None, state="open"):
        """Oldest first."""
        return self.call(api.LIST_PROPOSALS, name, state=state, limit=100).proposals[::-1]


EMAIL = {"SKILL.md": skill_text("email").encode(), "assets/logo.png": b"\x89PNG\0"}


class Down:
    def call(self, *_, **__):
        raise Unavailable("The service is down.")


class Synced:
    def __init__(self, owner, root):
        self.owner, self.root, self.email = owner, root, root / "writing" / "email"
        self.client = owner.site.agent("member")

    def sync(self):
        report = Report()
        skill_folder.sync(self.root, self.client, None, "Found.", report)
        return report

    def sync_offline(self):
        with pytest.raises(Unavailable):
            skill_folder.sync(self.root, Down(), None, "Found offline.", Report())
