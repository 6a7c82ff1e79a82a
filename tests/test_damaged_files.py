"""Each reader of ours gets a good file, damaged at random. It reads it, or refuses it clearly.

The seed is fixed. SYNC_TEST_EXAMPLES makes it a deeper search.
"""

import json
import os
import random
from contextlib import suppress

import pytest

from sync_hermes.api.fields import parse
from sync_hermes.api.fleet.roster import APPLY_ROSTER
from sync_hermes.api.ledger.workflows import START_WORKFLOW
from sync_hermes.core.errors import Invalid, TooLarge
from sync_hermes.core.yaml_files import read_document
from sync_hermes.people.choices.readers import read_path
from sync_hermes.teams.decisions.transcripts.reading import read_transcript
from sync_hermes.teams.views.preference_file import read_preferences
from sync_hermes.work.ledger.readers.plan import read_plan
from sync_hermes.work.ledger.readers.trackers import read_tracker
from sync_hermes.work.rules.rules_file import parse_rules
from tests.needs import ROOT
from tests.support.manual import blocks

ROUNDS = 50 * int(os.environ.get("SYNC_TEST_EXAMPLES", 2))
SPLINTERS = [
    *b"\0 \xff \xef\xbb\xbf \r \n \t \" ' , : - [ ] { } | # &a *a <<: ? !!int !!set".split(b" "),
    *(
        b" ",
        b"\\ud800",
        b"\xed\xa0\x80",
        b"null",
        b"1e999",
        b"9" * 5_000,
        b"2025-13-45",
        b"[" * 300,
    ),
]
ISSUE = {"id": "a-1", "title": "Count", "status": "open", "priority": 2, "labels": ["x"]}
LATER = {
    "id": "a-2",
    "created_at": "2025-01-02T03:04:05Z",
    "dependencies": [{"depends_on_id": "a-1"}],
}
CHOICE = {"person": "ada", "question": "Go?", "options": ["Y", "N"], "choice": "Y", "at": 1.7e9}
PACKAGE = ROOT / "src/sync_hermes"

READERS = {
    "csv": (read_path, blocks("docs/reference/choice-files.md", "csv")[0]),
    "json": (read_path, json.dumps([CHOICE, CHOICE | {"person": "bo"}])),
    "transcript": (
        lambda path: read_transcript(path.read_bytes(), "file"),
        (PACKAGE / "app/made_up_meeting.txt").read_text("utf-8")[:1_000],
    ),
    "preferences": (
        lambda path: read_preferences(path, None, []),
        "person,delegate,category\nada,bo,Budget\nbo,ada,\n",
    ),
    "beads": (read_tracker, f"{json.dumps(ISSUE)}\n{json.dumps(ISSUE | LATER)}\n"),
    "plan": (
        lambda path: parse(START_WORKFLOW.input, {"team": "crew"} | read_plan(path)),
        blocks("docs/agents-at-work/ledger.md", "yaml")[0],
    ),
    "roster": (
        lambda path: parse(APPLY_ROSTER.input, {"team": "crew", "roster": read_document(path)}),
        blocks("docs/agents-at-work/fleet.md", "yaml")[0],
    ),
    "rules": (
        lambda path: parse_rules(path.read_text("utf-8", "replace"), "file"),
        "gates:\n  no_tokens_in_code: true\nboot: {verify_identity: true}\n",
    ),
}


def damaged(content, dice):
    for _ in range(dice.randint(1, 3)):
        at = dice.randrange(len(content) + 1)
        end = at + dice.choice([0, 0, 1, 5, 30])
        content = content[:at] + dice.choice([*SPLINTERS, b"", content[at:end] * 2]) + content[end:]
    return content


@pytest.mark.parametrize("kind", READERS)
def test_a_damaged_file_is_read_or_refused(kind, tmp_path):
    (read, good), path, dice = READERS[kind], tmp_path / "file", random.Random(kind)
    path.write_text(good, "utf-8")
    assert read(path)

    crashes = {}
    for _ in range(ROUNDS):
        path.write_bytes(content := damaged(good.encode(), dice))
        try:
            with suppress(Invalid, TooLarge):
                read(path)
        except Exception as error:
            crashes[repr(error)[:80]] = content[:400]

    assert not crashes
