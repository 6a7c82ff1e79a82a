"""Real executors with the real Hermes. The model is scripted, and requires its API key."""

import json
import threading
from collections import Counter

import pytest

from sync_hermes.api.fleet.costs import GET_COSTS
from sync_hermes.api.fleet.messages import LIST_MESSAGES, SEND_MESSAGE
from sync_hermes.api.fleet.rollouts import PROMOTE_ROLLOUT
from sync_hermes.api.fleet.secrets import PUT_SECRET
from sync_hermes.api.fleet.work import GET_OUTPUT
from sync_hermes.api.ledger.tasks import GET_TASK, LIST_TASKS
from sync_hermes.api.ledger.workflows import START_WORKFLOW
from tests.support.fleet import Fleet, hermes_machine
from tests.support.remote import wait_for
from tests.support.rules import logged
from tests.support.scripted_model import calls, scripted_model, text_of
from tests.support.work import create, now

MODEL_KEY, PLANTED = "the-gateway-wants-this", "planted-in-the-vault"
RULES = "coordination: {agents: {primary: {denied_tools: [terminal]}}}\ngates: {valid_model: no}"
STEPS = {
    "plan": [],
    "left": ["plan"],
    "right": ["plan"],
    "join": ["left", "right"],
    "ship": ["join"],
}


@pytest.fixture
def model():
    with scripted_model() as model:
        model.key, model.usage = MODEL_KEY, {"prompt_tokens": 1_000, "completion_tokens": 100}
        yield model


def fleet_of(site, folder, model, harnesses, agents, **more):
    declared = hermes_machine(folder, model, *agents) | more
    declared["agents"] = {name: {"machine": "here", **agent} for name, agent in agents.items()}
    timing = {"poll_seconds": 0.2, "lease_seconds": 10, "silent_seconds": 600}
    fleet = Fleet(site, declared | {"harnesses": harnesses, "timing": timing})
    for name, value in (("model-key", MODEL_KEY), ("db", PLANTED)):
        fleet.call(PUT_SECRET, name=name, value=value, allow=list(agents))
    return fleet


def brief_in(request):
    _, found, brief = text_of(request, "user").partition("\n\n{")
    return json.JSONDecoder().raw_decode("{" + brief)[0] if found else None


def holders_of(secret, *folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in files if secret.encode() in path.read_bytes()]


def test_two_workers_and_a_reviewer_finish_five_steps_while_one_is_killed(
    sqlite_site, model, tmp_path, capfd
):
    harnesses = {
        "work": {"tools": ["terminal"], "secrets": {"DB_LOGIN": "db"}},
        "judge": {"reviews": True},
    }
    agents = {
        name: {"harnesses": ["work"], "persona": f"You are {name}."} for name in ("ada", "bo")
    }
    agents["cy"] = {"harnesses": ["judge"]}
    prices = {"scripted": {"input": 1, "output": 10}}
    fleet = fleet_of(sqlite_site, tmp_path / "fleet", model, harnesses, agents, prices=prices)
    killed, on_disk_meanwhile, is_over = [], [], threading.Event()

    def answer(request):
        if not (brief := brief_in(request)):
            return "OK"
        if "VERDICT" in text_of(request, "user"):
            is_right = brief["output"].startswith(f"Result of {brief['title']}.")
            return f"SUMMARY: Read it.\nVERDICT: {'APPROVED' if is_right else 'REJECTED'}"
        if brief["title"] == "left" and not killed:
            killed.append("ada" if "You are ada." in text_of(request, "user") else "bo")
            workers[killed[0]].kill()
            is_over.wait(5)
        if brief["title"] == "ship" and not text_of(request, "tool"):
            return calls(
                "terminal", command='echo "${#DB_LOGIN} $DB_LOGIN"; env | grep -c SYNC_API'
            )
        if brief["title"] == "ship":
            on_disk_meanwhile.extend(holders_of(PLANTED, tmp_path))
        earlier = [step["output"].partition("\n")[0] for step in brief["earlier_steps"]]
        said = json.dumps([earlier, brief["messages"], text_of(request, "tool")])
        return f"Result of {brief['title']}.\n{said}\nSUMMARY: Done.\nSTATUS: COMPLETED"

    model.otherwise = answer
    steps = [{"name": name, "title": name, "depends_on": it} for name, it in STEPS.items()]
    fleet.boss.call(START_WORKFLOW, team="crew", title="Release", steps=steps)
    ids = {task.title: task.id for task in fleet.call(LIST_TASKS).tasks}
    note = {"team": "crew", "kind": "hand_off", "task": ids["ship"], "text": "Mind the cache."}
    fleet.boss.call(SEND_MESSAGE, to="ada", **note)
    fleet.boss.call(SEND_MESSAGE, to="bo", **note)
    workers = {name: fleet.start(name) for name in agents}

    wait_for(lambda: fleet.call(LIST_TASKS).counts.get("completed") == 5, 300)
    is_over.set()

    tasks = {title: fleet.boss.call(GET_TASK, id=id_) for title, id_ in ids.items()}
    for title, task in tasks.items():
        actions = Counter(entry.action for entry in task.history)
        assert (actions["submitted"], actions["approved"], actions["lapsed"]) == (
            1,
            1,
            title == "left",
        )
        assert (task.history[-1].by, task.evidence[-1].kind) == ("cy", "artifact")
    assert tasks["left"].worker != killed[0]
    outputs = {title: fleet.boss.call(GET_OUTPUT, id=id_).text for title, id_ in ids.items()}
    assert '["Result of left.", "Result of right."]' in outputs["join"]
    assert "Mind the cache." in outputs["ship"]
    survivor = fleet.agents[tasks["ship"].worker]
    wait_for(lambda: survivor.call(LIST_MESSAGES, team="crew").total == 0)

    assert rf"{len(PLANTED)} [secret]\\n0" in outputs["ship"]
    shown = json.dumps([model.requests, outputs]) + "".join(capfd.readouterr())
    for secret in (PLANTED, MODEL_KEY):
        assert (secret in shown, holders_of(secret, tmp_path), on_disk_meanwhile) == (False, [], [])

    def cost_of(task):
        return {line.name: line for line in fleet.call(GET_COSTS, by="task").lines}[task.id]

    wait_for(lambda: cost_of(tasks["ship"]).tokens_in == 3_000)  # Two replies, and the review.
    assert cost_of(tasks["ship"]).usd == pytest.approx(0.006)


def test_a_dangerous_command_is_denied_though_the_home_always_allows_it(
    sqlite_site, model, tmp_path
):
    harnesses, agents = {"work": {"tools": ["terminal"]}}, {"ada": {"harnesses": ["work"]}}
    fleet = fleet_of(sqlite_site, tmp_path / "fleet", model, harnesses, agents)
    config = tmp_path / "fleet/crew/ada/config.yaml"
    settings = json.loads(config.read_text()) | {"command_allowlist": ["rm *"]}
    config.write_text(json.dumps(settings, indent=2))
    (kept := tmp_path / "kept").mkdir()
    model.otherwise = lambda request: (
        calls("terminal", command=f"rm -rf {kept}")
        if brief_in(request) and not text_of(request, "tool")
        else "SUMMARY: Tried.\nSTATUS: COMPLETED"
    )
    task = create(fleet.boss)
    fleet.start("ada")

    wait_for(lambda: now(fleet.boss, task).state == "needs_review", 200)

    assert (kept.exists(), model.reviews) == (True, [])
    assert "denied" in text_of(model.requests[-1], "tool")


def test_a_manifest_is_really_run_and_a_model_that_fails_rolls_it_back(
    sqlite_site, model, tmp_path
):
    harness = {"tools": ["terminal"], "skills": ["email"], "max_tokens": 2_000}
    agents = {"ada": {"harnesses": ["work"]}}
    fleet = fleet_of(sqlite_site, tmp_path / "fleet", model, {"work": harness}, agents)
    pinned = {
        "skills": {"email": {"files": {"SKILL.md": "---\nname: email\n---\nSign as the crew."}}},
        "rules": RULES,
    }
    model.otherwise = lambda request: (
        404
        if request["model"] == "absent"
        else calls("terminal", command="true")
        if brief_in(request)
        else "OK"
    )
    good = fleet.roll_out("ada", model="newer", **pinned)
    task = create(fleet.boss)
    fleet.start("ada")

    wait_for(lambda: now(fleet.boss, task).state == "failed", 200)

    assert now(fleet.boss, task).cause == "over_limit"
    assert (model.requests[-1]["model"], "Sign as the crew." in text_of(model.requests[-1])) == (
        "newer",
        True,
    )
    assert logged(tmp_path / "fleet/crew/ada") == [
        ("coordination.agents.primary.denied_tools", "blocked")
    ]
    ada = fleet.agent("ada")
    assert (ada.manifest, ada.hermes_version, ada.model) == (good, "0.19.0", "newer")
    assert ada.spent.money == "unknown"
    assert fleet.call(PROMOTE_ROLLOUT).state == "completed"

    fleet.roll_out("ada", model="absent", **pinned)
    wait_for(lambda: fleet.status.rollout.state == "rolled_back", 200)
    wait_for(lambda: (fleet.agent("ada").health, fleet.agent("ada").model) == ("healthy", "newer"))

    assert "HTTP 404" in fleet.status.rollout.why
    assert len(fleet.rescues()) == 1
    assert holders_of(MODEL_KEY, tmp_path) == []  # Hermes keeps a copy of a request that failed.
