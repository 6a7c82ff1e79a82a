"""After any sequence, every version can be restored, and no agent's change passed a lock."""

from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as run

from sync_hermes.api import skills as api
from sync_hermes.core.errors import Conflict
from sync_hermes.standalone.shared.skills.files import File, from_wire, to_wire

pytestmark = pytest.mark.slow

_file = st.builds(File, st.binary(max_size=6) | st.text(max_size=6).map(str.encode), st.booleans())
_files = st.dictionaries(st.sampled_from(["SKILL.md", "a.txt", "scripts/b"]), _file)
_numbers = count()


class Skill(RuleBasedStateMachine):
    def __init__(self, owner, agent):
        super().__init__()
        self.owner, self.agent = owner, agent
        self.name, self.locked, self.proposals = f"skill-{next(_numbers)}", False, {}
        self.owner.put(self.name, "First.")
        self.versions = [{"SKILL.md": File(b"First.")}]

    @rule(files=_files, by_agent=st.booleans())
    def change(self, files, by_agent):
        change = {"name": self.name, "delete": not files, **to_wire(files)}
        reply = (self.agent.call if by_agent else self.owner.call)(api.PUT_SKILL, **change)
        if files == self.versions[-1]:
            assert (reply.version, reply.diff) == (len(self.versions), "")
        elif by_agent and self.locked:
            self.proposals[reply.proposal] = len(self.versions), files, reply.diff
        else:
            self.versions.append(files)

    @rule(locked=st.booleans())
    def set_lock(self, locked):
        self.locked = self.owner.call(
            api.LOCK_SKILL if locked else api.UNLOCK_SKILL, self.name
        ).locked
        assert self.locked == locked

    @rule(data=st.data())
    def roll_back(self, data):
        self._roll_back(data.draw(st.integers(1, len(self.versions))))

    @precondition(lambda self: self.proposals)
    @rule(place=st.integers(0, 9), approves=st.booleans())
    def decide(self, place, approves):
        id_ = list(self.proposals)[place % len(self.proposals)]
        base, files, diff = self.proposals.pop(id_)
        if not approves:
            self.owner.call(api.REJECT_PROPOSAL, self.name, id=id_)
        elif base == len(self.versions):
            assert self.owner.call(api.APPROVE_PROPOSAL, self.name, id=id_).diff == diff
            self.versions.append(files)
            return
        with pytest.raises(Conflict):
            self.owner.call(api.APPROVE_PROPOSAL, self.name, id=id_)

    @invariant()
    def the_latest_is_the_models(self):
        assert self.owner.get(self.name).version == len(self.versions)
        assert self._files_at() == self.versions[-1]

    def teardown(self):
        for version in range(1, len(self.versions) + 1):
            self._roll_back(version)
            assert self._files_at() == self._files_at(version) == self.versions[-1]

    def _roll_back(self, version):
        self.owner.call(api.ROLL_BACK_SKILL, self.name, version=version)
        self.versions.append(self.versions[version - 1])

    def _files_at(self, version=None):
        got = self.owner.get(self.name, version)
        return from_wire(got.files, got.binary, got.executable)


def test_versions_and_locks_hold(owner):
    agent = owner.site.agent("member")

    run(lambda: Skill(owner, agent), settings=settings(max_examples=15, stateful_step_count=25))
