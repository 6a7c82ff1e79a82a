"""Each kind of history. `claude_code_session.jsonl` was written by Claude Code 2.1.358, with a
scripted model, and is cut down to its messages and their links.
"""

import json
import resource
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.chats import (
    FRIDAYS,
    LEASE,
    MARCH_14,
    POSTGRES,
    VAN,
    alternating,
    chatgpt_chat,
    chatgpt_node,
    claude_chat,
    drafts_of,
    export_zip,
    learn_offline,
    words_in,
)
from tests.support.site import command

SESSION = Path(__file__).with_name("claude_code_session.jsonl")
CAP = 500 << 20


def refusal(path, *flags):
    done = command("learn", path, "--person", "member", "--reader", "offline", *flags, check=False)
    assert done.returncode == 1
    return done.stderr


def test_chatgpt_only_the_branch_that_was_kept_in_each_part(sqlite_site, tmp_path):
    edited = chatgpt_chat(alternating("Hello there.", "Hello.", POSTGRES))
    edited["mapping"]["old"] = chatgpt_node("old", "m1", True, VAN, MARCH_14 + 99)
    hidden = chatgpt_chat(alternating(VAN, "Hello.", "Look at this."))
    hidden["mapping"]["m0"]["message"]["metadata"]["is_visually_hidden_from_conversation"] = True
    hidden["mapping"]["m2"]["message"]["content"]["parts"] = [
        {"asset_pointer": "a"},
        LEASE + "\ud83d",
    ]
    hidden["current_node"] = "missing"
    circular = {"mapping": {"a": {"parent": "a", "message": 7}}, "current_node": "a"}
    files = {
        "conversations-000.json": [edited, {"title": "Empty"}],
        "conversations-001.json": [hidden, circular],
    }

    report = learn_offline(export_zip(tmp_path / "export.zip", files))

    assert (words_in(sqlite_site), report["left_out"]) == ({POSTGRES, LEASE}, {"damaged chats": 1})


def test_claude_neither_an_edited_message_nor_an_attachment(sqlite_site, tmp_path):
    edited = claude_chat(alternating("Hello there.", "Hello.", VAN, "Fine.", POSTGRES))
    edited["chat_messages"][4]["parent_message_uuid"] = "m1"
    older = claude_chat(alternating(LEASE, "Fine.", "See the file."))
    for message in older["chat_messages"]:
        del message["parent_message_uuid"], message["content"]
    older["chat_messages"][2]["attachments"] = [{"extracted_content": VAN}]

    learn_offline(
        export_zip(
            tmp_path / "x.zip", {"data/conversations.json": [edited, older], "users.json": []}
        )
    )

    assert words_in(sqlite_site) == {POSTGRES, LEASE}
    assert {f"{draft.decided_at:%F}" for draft in drafts_of(sqlite_site)} == {"2026-03-14"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_unpacked_export_reads_alike_as_a_file_or_a_folder(sqlite_site, tmp_path, encoding):
    said = LEASE.replace("lease", "café lease")
    filler = [chatgpt_chat(alternating("Tell me a story.", "Once… " * 300_000))]
    text = json.dumps(
        [*filler, chatgpt_chat(alternating(said)), *filler], indent=1, ensure_ascii=False
    )
    (tmp_path / "x").mkdir()
    (tmp_path / "x" / "conversations.json").write_text(text, encoding)

    assert learn_offline(tmp_path / "x" / "conversations.json")["chats"] == 3
    assert learn_offline(tmp_path / "x")["known"] == 1
    assert words_in(sqlite_site) == {said}


def test_claude_code_no_rewound_pasted_or_summarised_words(sqlite_site, tmp_path):
    project = tmp_path / "claude" / "projects" / "shop"
    project.mkdir(parents=True)
    shutil.copy(SESSION, project)
    subagent = {"type": "user", "uuid": "a", "isSidechain": True, "message": {"content": LEASE}}
    (project / "agent.jsonl").write_text(json.dumps(subagent) + '\n{"type": "us')

    report = learn_offline(tmp_path / "claude")

    assert words_in(sqlite_site) == {POSTGRES.replace("cluster", "cluster at night"), FRIDAYS}
    assert report["left_out"] == {"damaged or oversized lines": 1}
    assert learn_offline(SESSION)["known"] == 2


def test_claude_code_a_tag_that_the_person_typed_is_their_text(sqlite_site, tmp_path):
    typed = {"type": "user", "uuid": "a", "message": {"content": f"Our <date-picker> works. {VAN}"}}
    (path := tmp_path / "session.jsonl").write_text(json.dumps(typed))

    learn_offline(path)

    assert words_in(sqlite_site) == {VAN}


def test_slack_only_the_persons_own_messages(sqlite_site, tmp_path):
    users = [
        {
            "id": "U1",
            "name": "mara",
            "profile": {"real_name": "Mara Lind", "email": "m@example.org"},
        },
        {"id": "U2", "name": "tom", "profile": {"real_name": "Tom"}},
    ]
    own = "We've decided to give R&amp;D to <@U2>, because he has run a lab before."
    day = [
        {"user": "U2", "text": VAN, "ts": "1773489600.0001"},
        {"user": "U1", "text": f"&gt; {LEASE}\nInteresting.", "ts": "1773489601.0001"},
        {"user": "U1", "text": "Look", "attachments": [{"text": LEASE}], "ts": "1773489602.0"},
        {"user": "U1", "subtype": "channel_topic", "text": FRIDAYS, "ts": "1773489603.0"},
        {"user": "U1", "text": f"Hi all,\n\n{own}", "ts": "1773489604.0001"},
    ]
    export = export_zip(tmp_path / "x.zip", {"users.json": users, "general/2026-03-14.json": day})

    assert "--speaker" in refusal(export)
    learn_offline(export, "--speaker", "mara lind")

    assert words_in(sqlite_site) == {
        "We've decided to give R&D to @Tom, because he has run a lab before."
    }


def whole(*chats):
    return json.dumps([chatgpt_chat(alternating(one)) for one in chats]).encode()


def zipped(path, content, name="conversations.json"):
    return export_zip(path, {name: content}).read_bytes()


def with_a_flipped_byte(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("conversations.json", whole(VAN))
    return path.read_bytes().replace(b"sell", b"keep")


BROKEN = {
    "half a zip": (lambda path: zipped(path, whole(VAN))[:150], "damaged zip"),
    "a changed zip": (with_a_flipped_byte, "damaged zip"),
    "half the JSON": (lambda path: zipped(path, whole(VAN, LEASE)[:-200]), "cut off after 1"),
    "no JSON": (lambda _: b"Dear diary, " * 50, "not valid JSON"),
    "other JSON": (lambda _: b'[{"a": 1}]', "no chats"),
    "an empty file": (lambda _: b"", "no chats"),
    "a zip in a zip": (
        lambda path: zipped(path, zipped(path, whole(VAN)), "a.zip"),
        "further archives",
    ),
    "other files": (lambda path: zipped(path, b"Hello", "notes.txt"), "no chat history"),
    "gzip": (lambda _: b"\x1f\x8b\x08", "gzip"),
    "another database": (lambda _: b"SQLite format 3\0" + bytes(200), "not Hermes's"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_history_is_refused_and_files_nothing(sqlite_site, tmp_path, name):
    make, cause = BROKEN[name]
    path = tmp_path / "export"
    path.write_bytes(make(path))

    assert cause in refusal(path)
    assert "member" not in sqlite_site.dump()


def many_files(path):
    with zipfile.ZipFile(path, "w") as archive:
        for number in range(1_100):
            archive.writestr(f"{number}{'a' * 60_000}", b"")
    return path.read_bytes()


PACKED = {
    "spaces": (lambda path: zipped(path, b"[" + b" " * 200_000_000), "500 times"),
    "one text": (lambda _: b'[{"mapping": "' + b"ab" * 20_000_000, "limit of 32,000,000"),
    "many values": (
        lambda path: zipped(path, b'[{"mapping": [' + b"[]," * 10_000_000),
        "limit of 3,000,000",
    ),
    "nesting": (lambda path: zipped(path, b"[" * 10_000_000), "too deep"),
    "many files": (many_files, "limit of 300,000 files"),
}


@pytest.mark.parametrize("name", PACKED)
def test_a_packed_history_is_refused_under_a_cap_on_memory(tmp_path, name):
    make, cause = PACKED[name]
    path = tmp_path / "export"
    path.write_bytes(make(path))

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    arguments = [sys.executable, "-m", "sync_hermes", "learn", path, "--person", "me"]
    done = subprocess.run(arguments, preexec_fn=cap, capture_output=True, text=True, input="")

    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr[-500:]
