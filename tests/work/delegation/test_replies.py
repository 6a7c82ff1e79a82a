"""Malformed replies from a worker. A script stands in for `ssh`."""

import json

import pytest

from sync_hermes.standalone.contracts.protocol import REPLY
from tests.support.remote import delegate, refused, script
from tests.support.site import command

THERE = {"host": "there", "user": "ada"}


@pytest.fixture
def answer(tmp_path, monkeypatch, sqlite_site):
    script(tmp_path / "bin/ssh", f"#!/bin/sh\ncat > /dev/null; cat {tmp_path}/reply")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    assert "remote add" in refused("doctor").stderr
    delegate("remote", "add", "box", "--ssh", "box.invalid")
    return lambda reply: (tmp_path / "reply").write_text(REPLY + json.dumps(reply))


@pytest.fixture
def plan(tmp_path):
    (task := tmp_path / "task").write_text("Sum it up.")
    terms = ("--remote", "box", "--title", "A job", "--target", "hermes", "--task-file", task)
    return ("plan", *terms, "--mode")


def test_a_malformed_reply_is_an_error_and_pins_nothing(answer, plan):
    planned = delegate(*plan, "REPORT_ONLY")
    answer([])
    assert "`host`" in refused("doctor").stderr
    assert delegate("remote", "show", "box")["host"] is None

    answer(THERE)
    for words in (
        ("doctor",),
        ("verify-remote", "--remote", "box"),
        ("submit", "--contract", planned["contract"]),
    ):
        assert "cannot read" in refused(*words).stderr
    for reply in (
        {"status": "COMPLETED", "result": "Done."},
        {"status": "COMPLETED", "result": {"contract_sha256": planned["sha256"]}},
        {"error": "No.", "error_status": []},
    ):
        answer(THERE | reply)
        assert "cannot read" in refused("report", "--task-id", planned["task_id"]).stderr

    # The contract was sent, so it cannot be reported as canceled without asking the remote.
    delegate("remote", "remove", "box")
    assert "no remote" in refused("cancel", "--task-id", planned["task_id"]).stderr


def test_a_rejected_result_is_not_reported_as_verified(answer, plan):
    planned = delegate(*plan, "REPORT_ONLY")
    named = ("--task-id", planned["task_id"])
    review = ("review", *named, "--verdict", "rejected", "--note", "The sum is wrong.")
    assert "does not wait for a review" in refused(*review).stderr
    evidence = {"path": "/kept.json", "sha256": "0" * 64, "is_intact": True}
    result = {"contract_sha256": planned["sha256"], "receipt_is_signed": False, "touched": {}}
    answer(THERE | {"status": "COMPLETED", "result": result | {"evidence": evidence}})
    delegate("submit", "--contract", planned["contract"])

    delegate(*review)

    report = delegate("report", *named)
    assert "reviewer" not in " ".join(report["verified"])
    assert report["not_verified"][-1] == "Its reviewer REJECTED it: The sum is wrong."


def test_a_plan_shows_the_task_and_a_readable_manifest(answer, plan, tmp_path):
    (manifest := tmp_path / "look.json").write_text(
        json.dumps({"purpose": "Größe", "commands": ["df\u202e -h"]})
    )

    shown = command("delegate", *plan, "INFRA_OBSERVE", "--action-manifest", manifest).stdout

    for part in ("task: Sum it up.", "Größe", r"df\u202e -h", "delegate approve --contract"):
        assert part in shown
