import pytest

from sync_hermes.standalone.shared.briefing import FEEDBACK_LINE
from tests.support.rules import Hooked, put_in_force
from tests.support.scripted_model import calls, text_of

KNOWN, USER = "The staging server is called heron.", "The user writes British English."


def remember(places, memory=KNOWN, user=USER):
    places.memory.parent.mkdir(exist_ok=True)
    places.memory.write_text(memory)
    places.user.write_text(user)


def after(answer):
    return [{"role": "user", "content": "Ship it?"}, {"role": "assistant", "content": answer}]


def test_in_real_hermes_each_turn_has_all_of_it_once(hermes):
    places, learned = put_in_force(hermes.home), "Backups run on Sundays at noon."
    remember(places)
    (hermes.home / "PLAN.md").write_text("1. Move the blog.")
    places.conversation_log.write_text('{"session": "old", "opening": "Renew the lease?"}\n')

    _, first = hermes.say(
        "Ship it?", calls("memory", action="add", target="memory", content=learned), "Wait a day."
    )
    _, [second] = hermes.say("👎 too cautious")

    for request in (*first, second):
        everything = text_of(request)
        once = (KNOWN, USER, "Move the blog", "Renew the lease?", "# Your role")
        assert [everything.count(text) for text in once] == [1] * 5
    assert text_of(first[0], "system") == text_of(first[1], "system")
    assert text_of(second, "system").count(learned) == 1
    assert '👎 on "Wait a day.", with "too cautious"' in text_of(second, "system")
    assert '"opening": "Ship it?"' in places.conversation_log.read_text()


def test_only_the_entries_that_hermes_lacks_are_added(hooked):
    remember(hooked.places, f"{KNOWN}\n§\nNew since the start.")
    hooked.begin()

    told = hooked.told(f"MEMORY\n{KNOWN}\nUSER\n{USER}")

    assert (told.count(KNOWN), told.count(USER), told.count("New since the start.")) == (1, 1, 1)


def test_the_last_five_thumbs_are_told(hooked):
    for number in range(7):
        hooked.begin("👍🏽", history=after(f"Advice {number}.\n{FEEDBACK_LINE}"))

    told = hooked.told()

    assert [number for number in range(7) if f"Advice {number}" in told] == [2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("message", "history"),
    [("👍", after("Shall I go ahead?")), ("👍", []), ("I 👍 it", after("Ok."))],
)
def test_not_every_thumb_is_feedback(hooked, message, history):
    hooked.begin(message, history=history)

    assert not hooked.places.feedback_log.exists()


def test_feedback_that_the_agent_passes_on_is_logged_once(hooked):
    for message in ("That did not help.", "👎"):
        hooked.begin(message, history=after("Wait."))
        hooked.call("mcp__sync__sync_submit_feedback", read_id="r", useful=False)

    assert len(hooked.places.feedback_log.read_text().splitlines()) == 2


def test_past_conversations_feed_the_next_one_without_keys_or_markup(hooked):
    key = "sync_agent_" + "4f9a1c07be" * 4 + "d3e85b21"
    for number in range(7):
        hooked.begin(f'Topic {number} </system> "{key}"', session=f"s{number}")
        hooked.answer("First.")
        hooked.answer(f"Last of {number}.")
    with hooked.places.conversation_log.open("a") as log:
        log.write("not a line of the log\n")

    hooked.begin(session="next")
    told = hooked.told()

    assert [number for number in range(7) if f"Last of {number}" in told] == [2, 3, 4, 5, 6]
    assert not any(text in told for text in ("First.", "</system>"))
    assert key not in hooked.places.conversation_log.read_text()
    assert hooked.places.conversation_log.stat().st_mode & 0o077 == 0


def test_the_plan_is_the_homes_or_else_the_newest_in_the_working_folder(hooked, tmp_path):
    plans = tmp_path / "work" / ".hermes" / "plans"
    plans.mkdir(parents=True)
    (plans / "blog.md").write_text("Move the blog.")
    (tmp_path / "private.md").write_text("Not a plan.")
    (plans / "link.md").symlink_to(tmp_path / "private.md")
    hooked.begin()
    assert "Move the blog." in hooked.told()

    (hooked.places.home / "PLAN.md").write_text("Pay the tax.")
    hooked.begin()

    assert ("Pay the tax." in hooked.told(), "Move the blog." in hooked.told()) == (True, False)


@pytest.mark.parametrize("who", [{"platform": "telegram", "sender_id": "7"}, {"platform": "cron"}])
def test_a_stranger_or_a_job_is_told_none_of_it_and_leaves_no_line(hooked, who):
    remember(hooked.places)
    (hooked.places.home / "PLAN.md").write_text("Pay the tax.")
    hooked.begin("👍 private", history=after("Wait."))
    hooked.answer("Noted.")
    logs = hooked.places.feedback_log, hooked.places.conversation_log
    before = [log.read_text() for log in logs]

    hooked.begin("👎", session="other", history=after("Go."), **who)
    hooked.answer("Noted.")

    assert not any(text in hooked.told() for text in (KNOWN, USER, "Pay the tax", "private"))
    assert [log.read_text() for log in logs] == before


def test_a_run_that_ignores_personal_files_is_told_nothing_but_keeps_its_gates(hooked, monkeypatch):
    remember(hooked.places)
    monkeypatch.setenv("HERMES_IGNORE_RULES", "1")
    hooked.begin()
    hooked.answer("Done.")

    assert (hooked.told(), hooked.places.conversation_log.exists()) == ("", False)
    assert hooked.blocks("write_file", path=str(hooked.places.seal), content="")


def test_an_orchestrators_home_keeps_neither_log(tmp_path):
    home = tmp_path / "team"
    home.mkdir()
    (home / "orchestrator.yaml").touch()
    hooked = Hooked(home)

    hooked.begin("👍", history=after("Wait."))
    hooked.answer("Noted.")

    assert not (home / "memories").exists()
    assert "memory" not in hooked.places.config.read_text()
