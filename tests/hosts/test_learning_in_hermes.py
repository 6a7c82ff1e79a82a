"""`learn` with Hermes 0.19.0 and a scripted model. This tests plumbing, not a model's reading."""

import os

from tests.needs import hermes_bin
from tests.support.chats import (
    FRIDAYS,
    LEASE,
    MARKER,
    POSTGRES,
    VAN,
    drafts_of,
    export_of,
    finds_each_passage,
    learn_offline,
    words_in,
)
from tests.support.scripted_model import text_of
from tests.support.terminal import answering

# Hermes's own store takes what its gateway would give it, and an undo, and a compaction.
_SESSIONS = """
import sys
from hermes_state import SessionDB

db, (direct, undone, other) = SessionDB(), sys.argv[1:]

def session(id_, source, sender, key, *texts):
    db.create_session(id_, source, user_id=sender, session_key=key and f"agent:main:{source}:{key}")
    return [db.append_message(id_, "user", text) for text in texts]

session("own", "telegram", "7", "dm:7", f'[Replying to: "{other}"]\\n\\n{direct}')
db.archive_and_compact("own", [{"role": "user", "content": f"[CONTEXT COMPACTION]\\n\\n{other}"}])
session("stranger", "telegram", "8", "dm:8", other)
session("thread", "telegram", "7", "group:-5:12", other, f"[Tom] {other}")
session("job", "cron", None, None, other)
[message] = session("undo", "cli", None, None, undone)
db.rewind_to_message("undo", message)
"""


def test_hermess_own_history_gives_only_its_owners_words(sqlite_site, hermes):
    sqlite_site.agent("member")
    hermes.install(sqlite_site.url, sqlite_site.key("member"), "--owner", "telegram:7")
    hermes.say(POSTGRES, VAN)
    hermes.run("python", "-c", _SESSIONS, FRIDAYS, LEASE, VAN.replace("van", "boat"))

    report = learn_offline(hermes.home)

    assert words_in(sqlite_site) == {POSTGRES, FRIDAYS}
    assert list(report["left_out"].values()) == [2]


def test_from_an_export_to_a_precedent_in_a_turn(sqlite_site, hermes, tmp_path):
    sqlite_site.agent("member")
    hermes.install(sqlite_site.url, sqlite_site.key("member"))
    export = export_of(tmp_path / "export.zip", [f"Hello, {MARKER}.", "Hello.", LEASE], [VAN])
    hermes.model.script = [finds_each_passage]
    env = hermes.environment() | {"PATH": f"{hermes_bin()}:{os.environ['PATH']}"}
    del env["HOME"], env["PYTHONPATH"]
    answers = [("through the Hermes", "y\n"), ("(1 of 2)", "k"), ("(2 of 2)", "k")]

    shown = answering("learn", export, "--person", "member", answers=answers, env=env)

    assert ("Kept 2" in shown, drafts_of(sqlite_site)) == (True, [])
    question = "The warehouse is cheaper if we sign a lease until 2032. Should I sign?"
    _, [request] = hermes.say(question)
    after_the_message = text_of(request, "user").partition(question)[2]
    assert (LEASE in after_the_message, "2026-03-14" in after_the_message) == (True, True)
    assert MARKER not in sqlite_site.dump()
