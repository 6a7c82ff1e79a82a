"""A fleet for one test: agents that only check in, and real executors in processes of their own."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from secrets import token_hex

from sync_hermes.api.fleet import rollouts, work
from sync_hermes.api.fleet.roster import APPLY_ROSTER
from sync_hermes.api.ledger.tasks import LIST_TASKS
from sync_hermes.api.ledger.waiting import GET_WAITING
from tests.needs import ROOT, hermes_bin
from tests.support.remote import script

QUICK = {"poll_seconds": 0.1, "lease_seconds": 4}


def roster(*names, harness=None, agent=None, **more):
    return {
        "harnesses": {"plain": {"command": ["true"], **(harness or {})}},
        "agents": {name: {"harnesses": ["plain"], **(agent or {})} for name in names},
        **more,
    }


def spent(tokens=1_000, usd=None, **more):
    return {"id": token_hex(16), "model": "m", "tokens_in": tokens, "usd": usd, **more}


class Fleet:
    def __init__(self, site, declared, team="crew"):
        self.site, self.team = site, team
        self.boss = site.agent("boss", "admin", team)
        self.apply(declared)
        self.agents = {name: site.agent(name, team=team) for name in declared["agents"]}

    def call(self, operation, **arguments):
        return self.site.operator.call(operation, team=self.team, **arguments)

    def apply(self, declared, **how):
        return self.call(APPLY_ROSTER, roster=declared, **how)

    def check_in(self, name, **report):
        """As one that has applied its assignment."""
        agent = self.agents[name]
        applied = agent.call(work.GET_ASSIGNMENT, team=self.team)
        standing = {"revision": applied.revision, "manifest": applied.manifest}
        return agent.call(work.CHECK_IN, team=self.team, **standing | report)

    def roll_out(self, canary, needs_evaluation=False, **pins):
        made = self.call(rollouts.CREATE_MANIFEST, **{"hermes_version": "0.19.0", **pins})
        how = {"canary": canary, "needs_evaluation": needs_evaluation}
        return self.call(rollouts.START_ROLLOUT, sha256=made.sha256[:12], **how).manifest

    def wanted(self):
        asked = {n: a.call(work.GET_ASSIGNMENT, team=self.team) for n, a in self.agents.items()}
        return {name: assignment.manifest for name, assignment in asked.items()}

    @property
    def status(self):
        return self.call(work.GET_FLEET_STATUS)

    def agent(self, name):
        return next(one for one in self.status.agents if one.name == name)

    def rescues(self):
        return [one for one in self.call(LIST_TASKS).tasks if one.title.startswith("Rescue")]

    def waiting(self):
        return {(item.kind, item.id): item.text for item in self.boss.call(GET_WAITING).items}

    def environment(self, name, url=None):
        return {
            "SYNC_URL": url or self.site.url,
            "SYNC_API_KEY": self.site.key(name, scopes=["ledger"]),
        }

    def start(self, name, url=None):
        """A real `fleet work`, until the test ends."""
        words = [sys.executable, "-m", "sync_hermes", "fleet", "work", "--team", self.team]
        return self.site.closing(_running(words, os.environ | self.environment(name, url)))


@contextmanager
def _running(words, environment):
    with subprocess.Popen(words, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


def hermes_machine(folder, model, *names):
    """The roster's entries for homes in `folder`, with a Hermes kept to the model's port."""
    guard = f"PYTHONPATH={ROOT}/tests/support/loopback_only ALLOWED_PORTS={model.port}"
    launcher = script(folder / "python3", f'#!/bin/sh\n{guard} exec {hermes_bin()}/python "$@"\n')
    quiet = {
        "model_catalog": {"enabled": False},
        "security": {"tirith_enabled": False, "allow_lazy_installs": False},
        "agent": {"environment_probe": False, "api_max_retries": 1},
    }
    for home in (folder / "crew" / name for name in names):
        home.mkdir(parents=True)
        (home / "config.yaml").write_text(json.dumps(quiet, indent=2))
        (home / "models_dev_cache.json").write_text('{"scripted": {"models": {}}}')
        (home / ".update_check").write_text(json.dumps({"ts": time.time(), "behind": 0}))
    endpoint = {"base_url": f"http://127.0.0.1:{model.port}/v1", "context_length": 128_000}
    return {
        "machines": {"here": {"trusted": True, "root": str(folder), "hermes": [str(launcher)]}},
        "endpoints": {"gateway": {**endpoint, "model": "scripted", "secret": "model-key"}},
    }
