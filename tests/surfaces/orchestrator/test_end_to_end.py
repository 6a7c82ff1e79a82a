"""The commands in processes of their own, and the real Hermes. Every model is scripted."""

import json
import threading
from contextlib import ExitStack

from ruamel.yaml import YAML

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.decisions import ENTER_DECISION
from sync_hermes.core.settings import LlmSettings
from tests.needs import ROOT, hermes_bin
from tests.support.a2a import Agent, data_in, state_of, text_in
from tests.support.hermes import Hermes
from tests.support.meetings import PLANTED, finds_the_planted, logged, long_meeting
from tests.support.ports import free_port
from tests.support.samples import row
from tests.support.scripted_model import calls, scripted_model, text_of
from tests.support.site import command, command_json, server_process
from tests.surfaces.orchestrator.conftest import PRICING

MODEL = """
model:
  provider: custom
  default: scripted
  base_url: http://127.0.0.1:{port}/v1
  api_key: none
  context_length: 128000
"""


def replica(home, port=None):
    """Starts an orchestrator that has no access to the store."""
    env = {"SYNC_HOME": str(home / "no-store"), "SYNC_DATABASE_URL": ""}
    return server_process("orchestrator", "serve", "--home", str(home), env=env, port=port)


def test_a_persons_hermes_asks_and_the_orchestrators_own_hermes_answers(sqlite_site, tmp_path):
    site, home, port = sqlite_site, tmp_path / "orchestrator", free_port()
    site.record([row()])
    site.operator.call(ENTER_DECISION, team="crew", text=PRICING)
    address = f"http://127.0.0.1:{port}"
    command("orchestrator", "init", "--home", home, "--url", site.url, "--public-url", address)
    with scripted_model() as personal, scripted_model() as teams:
        guard = {
            "PYTHONPATH": str(ROOT / "tests/support/loopback_only"),
            "ALLOWED_PORTS": teams.port,
        }
        with (home / "orchestrator.yaml").open("a") as settings:
            settings.write(f"hermes: {hermes_bin() / 'hermes'}\nenvironment: {json.dumps(guard)}\n")
        with (home / "config.yaml").open("a") as config:
            config.write(MODEL.format(port=teams.port))
        teams.script = [
            calls("mcp__sync__sync_query_decision_history", team="crew"),
            calls("mcp__sync__sync_get_fault_lines", team="crew"),
            lambda request: f"It was logged: {PRICING in text_of(request, 'tool')}.",
        ]
        hermes = Hermes(tmp_path / "hermes", personal)
        hermes.allow(address)
        hermes.install(site.url, site.key("member"))

        with replica(home, port):
            _, requests = hermes.say(
                "Ask the team.",
                calls("sync_ask_orchestrator", question="What did we decide about pricing?"),
                calls(
                    "sync_ask_orchestrator",
                    question="Where do we split, and what did we decide about pricing?",
                ),
            )
            personal.script = [calls("sync_ask_orchestrator", question="How do I decide?")]
            hermes.on_telegram("7/group")

    plain, compound = (
        json.loads(m["content"]) for m in requests[2]["messages"] if m["role"] == "tool"
    )
    assert PRICING in plain["answer"]
    assert compound["state"] == "completed"
    assert compound["answer"].startswith("It was logged: True.")
    assert "only to its owner" in text_of(personal.requests[-1], "tool")
    reads = [
        *site.audit(operation="query_decision_history"),
        *site.audit(operation="get_fault_lines"),
    ]
    assert [(one.caller, one.surface) for one in reads] == [("member", "orchestrator")] * 3
    assert not (home / "no-store").exists()


def test_replicas_killed_in_a_capture_leave_it_to_finish_once(site, tmp_path):
    """The first pair, a service and its orchestrator, dies. The subscriber is on the second."""
    reached, killed = threading.Event(), threading.Event()

    def hangs(request):
        reached.set()
        killed.wait(120)
        return finds_the_planted(request)

    site.operator.call(ADD_MEMBER, team="crew", person="admin", role="admin")
    key = site.key("admin")
    with scripted_model() as model, ExitStack() as stack:
        model.script = [finds_the_planted, hangs, *[finds_the_planted] * 20]
        llm = LlmSettings(f"http://127.0.0.1:{model.port}/v1", "scripted")
        env = site.environment() | {"SYNC_LLM_URL": llm.url, "SYNC_LLM_MODEL": llm.model}

        def orchestrator_of(service_url, name):
            command(
                "orchestrator", "init", "--home", tmp_path / name, "--url", service_url, env=env
            )
            return stack.enter_context(replica(tmp_path / name))

        service, service_url = stack.enter_context(server_process("serve", env=env))
        first, url = orchestrator_of(service_url, "first")
        task = Agent(url, key).use("capture_decision", wait=False, transcript=long_meeting(300))
        assert reached.wait(120)
        survivor = site.beside(llm=llm)
        _, url = orchestrator_of(survivor.url, "second")
        events = Agent(url, key).events("SubscribeToTask", id=task["id"])
        half_way = next(events)["task"]

        first.kill()
        service.kill()
        service.wait()
        killed.set()
        survivor.clock.advance(60)
        rest = list(events)
        ended = Agent(url, key).call("GetTask", id=task["id"])

    assert (state_of(half_way), "done 1 of" in text_in(half_way)) == ("working", True)
    assert [next(iter(event)) for event in rest].count("artifactUpdate") == 1
    assert state_of(rest[-1]["statusUpdate"]) == "completed"
    assert data_in(ended)["result"]["confirmed"] == 3
    assert [one.text for one in logged(site)] == list(PLANTED.values())


def test_init_replaces_its_key_and_keeps_the_two_homes_apart(sqlite_site, tmp_path):
    site, home, personal = sqlite_site, tmp_path / "orchestrator", tmp_path / "personal"
    site.record([row()])
    env = {"SYNC_API_KEY": site.key("member")}
    init = ("orchestrator", "init", "--url", site.url, "--home")
    install = ("hermes", "install", "--url", site.url, "--home")

    def agents():
        return YAML(typ="safe").load(personal / "config.yaml").get("a2a_agents")

    first = command_json(*init, home, "--public-url", "https://ask.example.com")
    second = command_json(*init, home)
    command(*install, personal, env=env)

    assert agents()["sync"] == {
        "url": "https://ask.example.com",
        "auth": {"type": "bearer", "token": "${SYNC_API_KEY}"},
        "timeout": 120,
    }
    assert command(*init, personal, check=False).returncode == 1
    assert "orchestrator's home" in command(*install, home, env=env, check=False).stderr
    listed = command_json("orchestrator", "list")["orchestrators"]
    assert [(one["id"], bool(one["revoked_at"])) for one in listed] == [
        (second["id"], False),
        (first["id"], True),
    ]

    command("orchestrator", "revoke", second["id"])
    command(*install, personal, env=env)
    assert agents() is None
