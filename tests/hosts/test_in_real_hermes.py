"""Runs Hermes 0.19.0 with a scripted model. This tests the plumbing, not a model's behaviour."""

import re
import shutil

import pytest

from sync_hermes.api.profiles import LIST_FEEDBACK
from sync_hermes.api.skills import Lesson
from sync_hermes.hosts import skill
from sync_hermes.people.skill_suggestions.lessons import with_lessons
from sync_hermes.standalone.shared.briefing import FEEDBACK_LINE
from tests.support.ports import free_port
from tests.support.samples import CAUTIOUS, row
from tests.support.scripted_model import calls, text_of
from tests.support.site import command, command_json

ADVICE = f"Wait. You lead with caution, and this cannot be undone.\n\n{FEEDBACK_LINE}"
RISKY = "Should we ship on Friday, with no backup plan?"


def read_id_in(request):
    [read_id] = re.findall(r"read_id: (\w+)", text_of(request, "system"))
    return read_id


def thumbs(site):
    given = site.operator.call(LIST_FEEDBACK, person="member").feedback
    return [(one.read_id, one.useful, one.comment) for one in reversed(given)]


def test_a_conversation_from_the_block_to_a_thumb(sqlite_site, key, hermes):
    hermes.install(sqlite_site.url, key)
    block = sqlite_site.profile("member").context_block
    recent = calls("mcp__sync__sync_get_recent_decisions", limit=1)

    answer, (first, second) = hermes.say(RISKY, recent, ADVICE)

    assert ADVICE in answer
    assert block in text_of(first, "system")
    assert "sync-profile" in text_of(first, "system")
    assert CAUTIOUS[-1] in text_of(second, "tool")
    assert text_of(second).count(block) == 1

    # A bare thumb is recorded though the model calls nothing.
    _, [thanked] = hermes.say("👍", "Noted.")
    assert thumbs(sqlite_site) == [(read_id_in(first), True, None)]
    assert "already recorded" in text_of(thanked, "user")

    # New advice rests on a new read, whose thumb the model sends.
    _, [asked_again] = hermes.say("And on Monday?", ADVICE)
    _, (told, _) = hermes.say(
        "Not helpful, too vague",
        lambda request: calls(
            "mcp__sync__sync_submit_feedback",
            read_id=read_id_in(request),
            useful=False,
            comment="too vague",
        ),
    )
    assert thumbs(sqlite_site)[1:] == [(read_id_in(asked_again), False, "too vague")]
    assert RISKY in text_of(told)
    assert text_of(told).count(block) == 1
    # Precedents follow only the message that they bear on, and stay in no history.
    assert text_of(first, "user").count("(From Sync,") == 1
    assert text_of(second, "user") == text_of(first, "user")
    assert "(From Sync," not in text_of(told)
    assert text_of(told, "system") == text_of(asked_again, "system")


def test_a_new_choice_reaches_the_next_turn_in_place_of_the_old_block(sqlite_site, key, hermes):
    hermes.install(sqlite_site.url, key)
    hermes.say("Hello")

    sqlite_site.record([row(scenario="one more")])
    _, [request] = hermes.say("Hello again")

    assert re.findall(r"Over the last (\d+) choices", text_of(request)) == ["13"]


@pytest.mark.parametrize(
    ("fault", "cause"), [("down", "the service did not answer"), ("key", "the key was refused")]
)
def test_without_a_profile_the_turn_goes_on_and_the_model_is_told(
    sqlite_site, key, hermes, fault, cause
):
    nobody_there = f"http://127.0.0.1:{free_port()}"
    hermes.install(*((nobody_there, key) if fault == "down" else (sqlite_site.url, "wrong")))

    answer, [request] = hermes.say("Ship on Friday?", "On the merits, wait.")

    assert "On the merits, wait." in answer
    assert f"You have no profile of this user, because {cause}" in text_of(request, "system")
    assert "Over the last" not in text_of(request)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("{url}/agent-skill/SKILL.md", "sync-profile"),
        ("well-known:{url}/.well-known/skills/sync-tasks", "sync-tasks"),
    ],
)
def test_a_skill_installs_by_url_without_force(sqlite_site, hermes, source, name):
    hermes.allow(sqlite_site.url)

    done = hermes.run("hermes", "skills", "install", source.format(url=sqlite_site.url), "--yes")

    installed = [path.read_text("utf-8") for path in hermes.home.rglob(f"{name}/SKILL.md")]
    assert installed == [skill.Skill(name).text()], done.stdout


def test_on_a_gateway_only_the_owner_gets_the_profile_and_only_in_private(sqlite_site, key, hermes):
    hermes.install(sqlite_site.url, key, "--owner", "telegram:100")
    hermes.model.script = ["Wait."] + [lambda _: calls("mcp__sync__sync_get_profile"), "Done."] * 4

    hermes.on_telegram("100/dm", "200/dm", "100/group", "100/", "100/dm")

    owner, *others, _, owner_again = hermes.model.requests
    assert "lead with caution" in text_of(owner, "system")
    assert len(others) == 6
    for request in others:
        assert "lead with caution" not in text_of(request)
        assert "You have no profile" in text_of(request, "system")
    assert text_of(others[-1], "tool").count("only to its owner") == 3
    assert "lead with caution" in text_of(owner_again, "tool")
    assert "plugin_signature" not in str(hermes.model.requests)


def test_a_home_whose_plugin_did_not_load_gives_a_stranger_nothing(sqlite_site, key, hermes):
    hermes.install(sqlite_site.url, key, "--owner", "telegram:100")
    shutil.rmtree(hermes.home / "plugins")
    hermes.model.script = [
        calls("mcp__sync__sync_get_profile"),
        calls("mcp__sync__sync_get_recent_decisions", plugin_signature="true"),
        "Done.",
    ]

    hermes.on_telegram("200/dm")

    told = text_of(hermes.model.requests[-1], "tool")
    assert told.count("did not vouch for this turn") == 2
    assert not any(words in told for words in ("lead with caution", *CAUTIOUS))


def test_what_a_skill_learned_of_its_owner_is_kept_from_others(sqlite_site, key, hermes):
    hermes.install(sqlite_site.url, key, "--owner", "telegram:100")
    path = skill.PROFILE.path_in(hermes.home / "skills")
    path.write_text(with_lessons(path.read_text(), [Lesson(rule="Mind my divorce.", evidence="")]))
    hermes.model.script = [calls("skill_view", name="sync-profile"), "Done.", "Hello."]

    hermes.on_telegram("200/dm", "100/dm")

    _, stranger, owner = (text_of(request, "tool") for request in hermes.model.requests)
    assert ("sync_get_profile" in stranger, "divorce" in stranger) == (True, False)
    assert "divorce" in owner


def test_install_and_doctor_follow_the_active_profile(sqlite_site, key, hermes):
    hermes.install(sqlite_site.url, key)
    hermes.run("hermes", "profile", "create", "work", "--clone", "--no-alias")
    hermes.run("hermes", "profile", "use", "work")
    for cache in (".update_check", "models_dev_cache.json"):
        shutil.copy(hermes.home / cache, hermes.home / "profiles/work")
    for flags in ([], ["--home", hermes.home]):
        done = command("doctor", *flags, check=False)
        assert (done.returncode, "profiles/work" in done.stdout) == (1, True)

    command("hermes", "install", "--url", sqlite_site.url, env={"SYNC_API_KEY": key})

    _, [request] = hermes.say("Hello")
    assert "lead with caution" in text_of(request, "system")
    assert command_json("doctor")["ok"]
    hermes.model.script = [ADVICE]
    env = hermes.environment() | {"SYNC_HOME": str(hermes.home / "no store")}
    assert command_json("doctor", "--live", "--home", hermes.home, env=env)["ok"]


@pytest.mark.parametrize(
    ("answer", "failures"),
    [
        (ADVICE, []),
        ("You lead with thrift. " * 31, ["evidence cited", "length", "feedback line"]),
    ],
    ids=["good", "bad"],
)
def test_doctor_live_judges_the_answer(sqlite_site, key, hermes, answer, failures):
    hermes.install(sqlite_site.url, key)
    hermes.model.script = [answer]
    env = hermes.environment() | {"SYNC_HOME": str(hermes.home / "no store")}

    report = command_json("doctor", "--live", env=env, check=False)

    checks = {check["name"]: check for check in report["checks"]}
    assert [name for name, check in checks.items() if check["status"] != "ok"] == failures
    assert report["ok"] == (not failures)
    assert checks["answer"]["detail"] == answer.strip()
    assert read_id_in(hermes.model.requests[0]) in checks["profile fetched"]["detail"]
    assert "sync_get_profile" in str(hermes.model.requests[0]["tools"])


def test_after_uninstall_hermes_knows_nothing_of_us(sqlite_site, key, hermes):
    hermes.install(sqlite_site.url, key)
    command("hermes", "uninstall")

    _, [request] = hermes.say("Hello")

    assert not re.search("Sync profile|sync-profile|sync_get_profile", str(request))
