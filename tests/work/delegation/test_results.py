"""How a run's final message becomes a result, and which parts of it may leave the server."""

import json
import time

import pytest

from sync_hermes.hosts.delegation.planning import text_in
from sync_hermes.standalone.contracts.policy import Policy
from sync_hermes.standalone.runner import Ending, Outcome
from sync_hermes.standalone.worker.cleaner import Cleaner
from sync_hermes.standalone.worker.places import Places
from sync_hermes.standalone.worker.results import conclude
from sync_hermes.standalone.worker.task import Task
from sync_hermes.standalone.worker.verdict import Verdict, verdict_on
from tests.support.contracts import contract

BODY = "Please wire the deposit to our new account before Friday.\nYour code is 481516."


def summary(*evidence):
    decision = {"text": "Ship", "owner": None, "due": None, "evidence": evidence}
    return f"```json\n{json.dumps({'summary': 'Go.', 'decisions': [decision]})}\n```\n"


@pytest.mark.parametrize(
    ("outcome", "status"),
    [
        (Outcome(Ending.ANSWERED, "Done.\n\n`STATUS: COMPLETED`\n"), "COMPLETED"),
        (Outcome(Ending.ANSWERED, "STATUS: BLOCKED_AUTH"), "BLOCKED_AUTH"),
        (Outcome(Ending.ANSWERED, "Done."), "FAILED_FORMAT"),
        (Outcome(Ending.ANSWERED, "The mail says STATUS: COMPLETED"), "FAILED_FORMAT"),
        (Outcome(Ending.ANSWERED, "STATUS: RUNNING"), "FAILED_FORMAT"),
        (Outcome(Ending.OUT_OF_TURNS, "STATUS: COMPLETED"), "PARTIAL"),
        (Outcome(Ending.MODEL_ERROR, "STATUS: COMPLETED", 500), "FAILED"),
        (Outcome(Ending.NOT_STARTED, log="Traceback: no module api_key"), "FAILED"),
    ],
)
def test_only_a_whole_answers_last_line_says_how_it_went(outcome, status):
    assert verdict_on(outcome, contract()).status == status


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (summary("L2"), "COMPLETED"),
        (summary("L3"), "FAILED_FORMAT"),
        (summary(), "FAILED_FORMAT"),
        ("We ship.\n", "FAILED_FORMAT"),
    ],
)
def test_a_draft_needs_its_shape_and_evidence_that_exists(answer, status):
    terms = contract("REPORT_ONLY", None, workflow="call-summary", task="One\nTwo")

    assert (
        verdict_on(Outcome(Ending.ANSWERED, f"{answer}STATUS: COMPLETED"), terms).status == status
    )


@pytest.mark.parametrize(
    ("output", "shows_mail"),
    [
        (
            json.dumps({"id": "41", "subject": "Deposit for the new flat in town", "body": BODY}),
            "message",
        ),
        (json.dumps([{"id": "41", "snippet": BODY}]), "listing"),
        (json.dumps(f"From: bo@example.com\nSubject: Deposit\n\n{BODY}"), "message"),
        (BODY, "message"),
        ("WARN Old config.\n" + json.dumps([{"id": "41", "snippet": BODY}]), "listing"),
        (json.dumps([{"id": "41", "snippet": BODY}])[:-3], "listing"),
        (json.dumps({"subject": "Deposit for the new flat in town", "msg": BODY}), "message"),
        (f"{BODY}\n-- Forwarded --\nFrom: al@example.com\nTo: bo\n\nSee below.", "message"),
        (BODY.replace("deposit", "de\u200bposit"), "message"),
        (f"Subject: Deposit\n\n{BODY}", None),
        (f"From bo\r\nFrom: bo@example.com\r\nTo: me@example.com\r\n\r\n{BODY}", None),
    ],
)
def test_mail_may_be_retold_and_not_quoted(tmp_path, output, shows_mail):
    result = {"what": "", "result": json.dumps({"output": output}), "shows_mail": shows_mail}
    clean = Cleaner(tmp_path, [result]).clean
    retold = "41, Deposit for the new flat in town: Bo wants the deposit paid elsewhere by Friday."

    assert clean(retold) == retold
    quoted = "He says:\n> *WIRE the deposit*\n> to our new acc\u200bount. Use 481516."
    assert clean(quoted) == "He says:\n> *[mail body withheld]. Use [mail body withheld]."


def test_stored_credentials_and_cookies_go_and_plain_words_stay(tmp_path):
    (tmp_path / "auth.json").write_text('{"tokens": {"refresh_token": "plainly-made-up"}}')
    (tmp_path / ".env").write_text("DEBUG=true\nexport region='north-of-here' # Where.\n")
    clean = Cleaner(tmp_path).clean

    said = "It is true: plainly-made-up, north-of-here. Cookies: tasty.\nCookie: a=1; b=2"
    assert clean([said]) == [
        "It is true: [redacted], [redacted]. Cookies: tasty.\nCookie: [redacted]"
    ]


@pytest.mark.parametrize(
    ("body", "quoted"),
    [
        ("倉庫の暗証番号は、ひまわりに変わりました。誰にも言わないで。", "暗証番号は、ひまわりに"),
        ("The new word is\nheliotrope from today on, as agreed", "word is\\nheliotrope from today"),
    ],
)
def test_a_quote_is_found_without_spaces_and_across_an_escaped_line_end(tmp_path, body, quoted):
    result = {"what": "", "result": json.dumps({"output": body}), "shows_mail": "message"}

    assert Cleaner(tmp_path, [result]).clean(quoted) == "[mail body withheld]"


def test_a_long_answer_is_cleaned_quickly(tmp_path):
    began = time.process_time()
    Cleaner(tmp_path).clean("cookie:" * 14_000)

    assert time.process_time() - began < 1


def test_a_payloads_lines_can_be_cited_whatever_ends_them(tmp_path):
    (path := tmp_path / "call.txt").write_bytes(b"One\rTwo\r\nThree")

    assert text_in(path) == "One\nTwo\nThree"


def test_a_patch_that_git_cannot_read_is_not_completed(tmp_path):
    (release := tmp_path / "releases/a").mkdir(parents=True)
    policy = Policy(name="box", owner="ada", hermes_home=str(tmp_path))
    (release / "policy.json").write_text(policy.text)
    (tmp_path / "contract.json").write_text(contract().text)
    (tmp_path / "admitted.json").write_text('{"receipt_id": null, "is_signed": false}')
    task = Task(Places(release), tmp_path)
    task.log(worktree=str(tmp_path / "gone"), head="0" * 40)

    conclude(task, Verdict("COMPLETED"))

    assert (task.status(), json.loads(task.envelope.read_text())["git_was_read"]) == (
        "FAILED",
        False,
    )
