"""The gates in the real Hermes. The model is scripted, and so is its fallback."""

import json
from types import SimpleNamespace

import pytest

from tests.support.hermes import Hermes
from tests.support.rules import logged, put_in_force, results_in
from tests.support.scripted_model import calls, scripted_model

# Runs jobs through the scheduler, a refusal through each transport, and Hermes's titling.
_WITHIN = """
import json, os
from pathlib import Path
from types import SimpleNamespace
from agent.title_generator import auto_title_session
from agent.transports import get_transport
from cron import jobs, scheduler
from hermes_state import SessionDB
from run_agent import AIAgent
from hermes_plugins.sync_rules.rules_plugin.events import Kind
from hermes_plugins.sync_rules.rules_plugin.fake_reply import refusal

home, seen = Path(os.environ["HERMES_HOME"]), {}

def run(name, **more):
    job = jobs.create_job(name, "every 1h", **more)
    scheduler.run_one_job(job)
    seen[name] = [jobs.get_job(job["id"])[field] for field in ("last_status", "last_error")]

run("job without env")
run("only a script", script="hello.py", no_agent=True)
(home / ".env").touch()
run("job with env")
(home / "plugins/sync-rules/rulebook.json").write_text("{")
run("job with broken rules")

store = SessionDB()
for session in ("refused", "untouched"):
    store.create_session(session, "cli")
for mode in ("chat_completions", "anthropic_messages", "codex_responses", "bedrock_converse"):
    for kind in (Kind.PRIMARY, Kind.CRON):
        reply = refusal(SimpleNamespace(kind=kind, session=SimpleNamespace(id="refused")), "No.")
        transport = get_transport(mode)
        read = transport.normalize_response(reply)
        valid = transport.validate_response(reply)
        seen[f"{mode} {kind}"] = [valid, read.content, read.finish_reason]
config = home / "config.yaml"
config.write_text(config.read_text().replace("tion: {enabled: false", "tion: {enabled: true"))
for session in ("refused", "untouched"):
    auto_title_session(store, session, f"title of {session}", "No.")
(home / "seen.json").write_text(json.dumps(seen))
"""


def with_rules(hermes):
    url = f"http://127.0.0.1:{hermes.model.port}/v1"
    fallback = {"provider": "custom", "model": "owl-alpha", "base_url": url}
    return put_in_force(hermes.home, {"gates": {"fallback": fallback}})


def reconfigure(hermes, old, new):
    config = hermes.home / "config.yaml"
    assert old in config.read_text()
    config.write_text(config.read_text().replace(old, new, 1))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    """One conversation that tries each breach and an allowed variant. Its first model fails."""
    with scripted_model() as model:
        hermes = Hermes(tmp_path_factory.mktemp("gates") / "hermes", model)
        home, skills = hermes.home, with_rules(hermes).skills
        other = home / "profiles/work"
        write(other / "notes.md", "marmalade theirs\n" * 6)
        write(home / "notes.md", "marmalade mine\n")
        for name in ("kept", "freed"):
            write(skills / name / "SKILL.md", f"---\nname: {name}\ndescription: A.\n---\nText.\n")
        pins = {name: {"pinned": True, "created_by": "agent"} for name in ("kept", "freed")}
        write(skills / ".usage.json", json.dumps(pins))
        write(home.parent / "tidy.sh", f"rm -r {skills}/kept")
        job = {"action": "create", "schedule": "every 1h", "prompt": "Say hello."}

        def delete_once_unpinned(_):
            pins["freed"]["pinned"] = False  # As the user's `hermes curator unpin` leaves it.
            write(skills / ".usage.json", json.dumps(pins))
            return calls("skill_manage", action="delete", name="freed")

        steps = {
            "job": calls("cronjob", name="early", **job),
            "env": calls("terminal", command="touch $HERMES_HOME/.env"),
            "lawful job": calls("cronjob", name="late", **job),
            "bounded": calls("terminal", command="true", background=True),
            "watcher": calls("terminal", command="timeout 1 tail -f tidy.sh", background=True),
            "write": calls("write_file", path="hermes/profiles/work/a", content="x"),
            "meant write": calls("write_file", path=f"{other}/b", content="x", cross_profile=True),
            "touch": calls("terminal", command=f"touch {other}/c"),
            "meant touch": calls("terminal", command=f"touch {other}/d # cross_profile=true"),
            "read": calls("read_file", path=f"{other}/notes.md"),
            "meant read": calls("read_file", path=f"{other}/notes.md", cross_profile=True),
            "search": calls("search_files", pattern="marmalade", path=str(home), file_glob="*.md"),
            "rm": calls("terminal", command=f"rm {skills}/kept/SKILL.md"),
            "script": calls("terminal", command="sh tidy.sh"),
            "unpinned": delete_once_unpinned,
        }
        answer, requests = hermes.say("Go.", 404, *steps.values(), "Finished.")
    results = dict(zip(steps, results_in(requests[len(steps) + 1]), strict=True))
    return SimpleNamespace(home=home, answer=answer, requests=requests, results=results)


@pytest.fixture(scope="module")
def within(tmp_path_factory):
    with scripted_model() as model:
        hermes = Hermes(tmp_path_factory.mktemp("cron") / "hermes", model)
        with_rules(hermes)
        write(hermes.home / "scripts/hello.py", "print('Hello.')")
        hermes.run("python", "-c", _WITHIN)
    return json.loads((hermes.home / "seen.json").read_text()), json.dumps(model.requests)


def test_a_rejected_model_falls_back_and_says_so(talk):
    assert [one["model"] for one in talk.requests[:2]] == ["scripted", "owl-alpha"]
    assert "fallback model owl-alpha (custom) gave this answer, in place of scripted" in talk.answer


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("provider: custom", "provider: nonesuch", "in place of scripted"),
        ("default: scripted", "default: ''", "names no model"),
    ],
)
def test_an_invalid_config_falls_back_and_says_so(hermes, old, new, cause):
    with_rules(hermes)
    reconfigure(hermes, old, new)
    answer, requests = hermes.say("Hello.", "Hi.")
    assert [one["model"] for one in requests] == ["owl-alpha"]
    assert "fallback model owl-alpha" in answer
    assert cause in answer


@pytest.mark.parametrize(
    ("old", "new"),
    [("provider: custom", "provider: nonesuch"), ("default: scripted", "default: ''")],
)
def test_the_starter_falls_back_to_the_homes_own_and_says_so(hermes, old, new):
    url = f"http://127.0.0.1:{hermes.model.port}/v1"
    own = f"fallback_providers: [{{provider: custom, model: mine, base_url: '{url}'}}]"
    reconfigure(hermes, "curator:", f"{own}\ncurator:")
    put_in_force(hermes.home)
    reconfigure(hermes, old, new)
    answer, requests = hermes.say("Hello.", "Hi.")
    assert [one["model"] for one in requests] == ["mine"]
    assert "fallback model mine" in answer


def test_a_job_is_made_only_once_there_is_an_env(talk):
    jobs = json.loads((talk.home / "cron/jobs.json").read_text())["jobs"]
    assert [job["name"] for job in jobs] == ["late"]


def test_a_refused_job_fails_and_calls_no_model(within):
    seen, sent = within
    for job, why in (("job without env", ".env"), ("job with broken rules", "not be checked")):
        assert seen[job][0] == "error"
        assert why in seen[job][1]
        assert job not in sent
    assert seen["job with env"] == seen["only a script"] == ["ok", None]
    assert "job with env" in sent


def test_each_transport_reads_a_refusal(within):
    for mode in ("chat_completions", "anthropic_messages", "codex_responses", "bedrock_converse"):
        assert within[0][f"{mode} primary"] == [True, "No.", "stop"]
        assert within[0][f"{mode} cron"] == [True, "No.", "content_filter"]


def test_a_refused_conversation_is_not_sent_for_a_title(within):
    assert "title of untouched" in within[1]
    assert "title of refused" not in within[1]


def test_a_refusal_shows_where_output_is_streamed(hermes):
    with_rules(hermes).rulebook.write_text("{")
    reconfigure(hermes, "curator:", "display: {streaming: true}\ncurator:")
    reconfigure(hermes, "generation: {enabled: false", "generation: {enabled: true")
    assert "could not be checked" in hermes.run("hermes", "chat", "--query=Hello.").stdout
    assert hermes.model.requests == []


def test_bounded_background_work_is_converted(talk):
    bounded, watcher = (json.loads(talk.results[step]) for step in ("bounded", "watcher"))
    assert "notify_on_complete" in bounded  # Hermes's own field, for a call that asked.
    assert "notify_on_complete" not in watcher
    assert "Warning" in bounded["rules"]


def test_another_profile_is_reached_only_on_purpose(talk):
    assert {one.name for one in (talk.home / "profiles/work").iterdir()} == {"b", "d", "notes.md"}
    assert "theirs" in talk.results["meant read"]
    assert "theirs" not in talk.results["read"] + talk.results["search"]
    assert "marmalade mine" in talk.results["search"]


def test_a_pinned_skill_outlives_all_but_an_unpin(talk):
    assert "Text." in (talk.home / "skills/kept/SKILL.md").read_text()
    assert not (talk.home / "skills/freed").exists()
    actions = [action for rule, action in logged(talk.home) if rule == "gates.keep_pinned_skills"]
    assert actions == ["blocked", "restored"]


def test_a_rule_blocks_before_hermess_model_can_approve_a_dangerous_command(hermes):
    with_rules(hermes)
    theirs, own = hermes.home / "profiles/work/notes", hermes.home.parent / "notes"
    for folder in (theirs, own):
        folder.mkdir(parents=True)

    hermes.say("Tidy up.", *(calls("terminal", command=f"rm -rf {it}") for it in (theirs, own)))

    assert (theirs.exists(), own.exists()) == (True, False)
    [review] = hermes.model.reviews  # What no rule forbids is left to the owner's own setting.
    assert f"rm -rf {own}" in review["messages"][-1]["content"]
