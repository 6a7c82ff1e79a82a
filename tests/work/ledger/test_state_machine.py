"""Random calls against the ledger and against a model of it that is written from the manual."""

import itertools
from dataclasses import dataclass, field

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from sync_hermes.api.ledger import tasks, work
from sync_hermes.core.errors import Conflict, Forbidden
from sync_hermes.work.ledger.states import TRANSITIONS
from tests.support.work import EVIDENCE, claim, create, now

pytestmark = pytest.mark.slow

WORKERS = ("first", "second")
HELD = ("claimed", "running")

picks = st.integers(0, 99)
workers = st.sampled_from(WORKERS)


@dataclass
class Expected:
    id: str
    priority: int
    max_attempts: int
    blockers: list = field(default_factory=list)
    phase: str = "waiting"  # Either open or blocked, depending on the blockers.
    worker: str | None = None
    lease: str | None = None
    seconds: int = 0
    expires: int = 0
    not_before: int = 0
    failures: int = 0
    has_evidence: bool = False

    @property
    def state(self):
        if self.phase != "waiting":
            return self.phase
        return "open" if all(b.state == "completed" for b in self.blockers) else "blocked"

    @property
    def is_stalled(self):
        broken = any(b.state in ("failed", "cancelled") or b.is_stalled for b in self.blockers)
        return self.phase == "waiting" and broken

    def depends_on(self, other):
        return self is other or any(blocker.depends_on(other) for blocker in self.blockers)

    def lose_attempt(self, at):
        self.failures += 1
        self.phase = "failed" if self.failures >= self.max_attempts else "waiting"
        self.not_before = at + (5 * 2 ** (self.failures - 2) if self.failures > 1 else 0)


class Ledger(RuleBasedStateMachine):
    def __init__(self, site, team):
        super().__init__()
        self.site, self.team, self.time = site, team, 0
        self.clients = {
            name: site.agent(f"{name} {team}", team=team) for name in ("asker", *WORKERS)
        }
        self.asker = self.clients["asker"]
        self.tasks, self.leases = [], []

    def task(self, pick):
        return self.tasks[pick % len(self.tasks)]

    def attempt(self, client, operation, task, allowed, refusal=Conflict, **arguments):
        if allowed:
            client.call(operation, id=task.id, **arguments)
        else:
            with pytest.raises(refusal):
                client.call(operation, id=task.id, **arguments)
        return allowed

    @precondition(lambda self: len(self.tasks) < 5)
    @rule(priority=st.integers(1, 2), attempts=st.integers(1, 3), after=st.lists(picks, max_size=2))
    def create(self, priority, attempts, after):
        blockers = [self.task(pick) for pick in after if self.tasks]
        terms = {"priority": priority, "max_attempts": attempts}
        made = create(self.asker, team=self.team, depends_on=[b.id for b in blockers], **terms)
        self.tasks.append(Expected(made.id, priority, attempts, blockers))

    @rule(seconds=st.sampled_from([1, 4, 5]))
    def pass_time(self, seconds):
        self.site.clock.advance(seconds)
        self.time += seconds
        for task in self.tasks:
            if task.phase in HELD and task.expires <= self.time:
                task.lose_attempt(task.expires)

    @precondition(lambda self: self.tasks)
    @rule(worker=workers, seconds=st.sampled_from([1, 5, 60]))
    def claim(self, worker, seconds):
        ready = [t for t in self.tasks if t.state == "open" and t.not_before <= self.time]
        task = min(ready, key=lambda task: task.priority, default=None)
        got, lease = claim(self.clients[worker], lease_seconds=seconds)
        assert (got and got.id) == (task and task.id)
        if task:
            task.phase, task.worker, task.lease, task.has_evidence = "claimed", worker, lease, False
            task.seconds, task.expires, task.not_before = seconds, self.time + seconds, 0
            self.leases.append((task, worker, lease))

    @precondition(lambda self: self.leases)
    @rule(
        age=st.sampled_from([0, 0, 0, 1, 2]),
        acts=st.lists(
            st.sampled_from(["beat", "file", "submit", "finish", "err", "break", "ask"]),
            min_size=1,
            max_size=2,
        ),
    )
    def use_a_lease(self, age, acts):
        task, worker, lease = self.leases[-1 - age % len(self.leases)]
        for act in acts:
            operation, arguments, phase = {
                "beat": (work.HEARTBEAT_TASK, {}, "running"),
                "file": (work.ADD_TASK_EVIDENCE, EVIDENCE, "running"),
                "submit": (work.SUBMIT_TASK, {}, "needs_review"),
                "finish": (work.SUBMIT_TASK, {"evidence": [EVIDENCE]}, "needs_review"),
                "err": (work.FAIL_TASK, {"error": "e"}, "waiting"),
                "break": (work.FAIL_TASK, {"error": "e", "permanent": True}, "failed"),
                "ask": (work.ASK_ON_TASK, {"question": "q"}, "needs_input"),
            }[act]
            is_live = task.phase in HELD and task.lease == lease
            allowed = is_live and (act != "submit" or task.has_evidence)
            if self.attempt(
                self.clients[worker], operation, task, allowed, lease=lease, **arguments
            ):
                task.phase = phase
                task.has_evidence |= act == "file"
                if act == "beat":
                    task.expires = self.time + task.seconds
                if act == "err":
                    task.lose_attempt(self.time)

    @precondition(lambda self: any(task.phase == "needs_review" for task in self.tasks))
    @rule(by=workers, verdict=st.sampled_from(["approved", "changes_requested", "rejected"]))
    def review(self, by, verdict):
        task = next(task for task in self.tasks if task.phase == "needs_review")
        may = by != task.worker
        if self.attempt(self.clients[by], tasks.REVIEW_TASK, task, may, Forbidden, verdict=verdict):
            task.phase = {"approved": "completed", "rejected": "failed"}.get(verdict, "waiting")

    @precondition(lambda self: self.tasks)
    @rule(pick=picks, act=st.sampled_from(["cancel", "reopen", "reopen", "answer", "review"]))
    def steer(self, pick, act):
        task = self.task(pick)
        unfinished = ("waiting", *HELD, "needs_input", "needs_review")
        operation, arguments, phases, phase = {
            "cancel": (tasks.CANCEL_TASK, {}, unfinished, "cancelled"),
            "reopen": (tasks.REOPEN_TASK, {}, ("failed", "cancelled"), "waiting"),
            "answer": (tasks.ANSWER_TASK, {"answer": "a"}, ("needs_input",), "waiting"),
            "review": (tasks.REVIEW_TASK, {"verdict": "approved"}, ("needs_review",), "completed"),
        }[act]
        if self.attempt(self.asker, operation, task, task.phase in phases, **arguments):
            task.phase, task.not_before = phase, 0
            task.failures *= act != "reopen"

    @precondition(lambda self: len(self.tasks) > 1)
    @rule(pick=picks, other=picks)
    def block(self, pick, other):
        task, blocker = self.task(pick), self.task(other)
        allowed = task.phase in ("waiting", "failed", "cancelled") and not blocker.depends_on(task)
        if self.attempt(self.asker, tasks.BLOCK_TASK, task, allowed, blocker=blocker.id):
            task.blockers.append(blocker)
            task.not_before *= task.state != "blocked"

    @invariant()
    def the_ledger_agrees_with_the_model(self):
        for task in self.tasks:
            real = now(self.asker, task)
            assert real.state == task.state
            assert (real.cause == "blocker_failed") == task.is_stalled
            assert (real.lease_expires_at is not None) == (task.phase in HELD)
            states = [state for state, _ in itertools.groupby(e.state for e in real.history)]
            assert all(to in TRANSITIONS[start] for start, to in itertools.pairwise(states))
            assert states[-1] == real.state


def test_the_ledger_behaves_as_its_model(site):
    site.clock.stop()
    teams = (f"team{number}" for number in itertools.count())

    run_state_machine_as_test(
        lambda: Ledger(site, next(teams)),
        settings=settings(max_examples=50, stateful_step_count=50),
    )

    reached = {state for (state,) in site.sql("SELECT DISTINCT state FROM task_events")}
    assert reached == TRANSITIONS.keys()
