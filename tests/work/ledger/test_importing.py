import json
from collections import Counter

import pytest

from sync_hermes.api.access import LIST_TEAMS
from sync_hermes.api.ledger.importing import IMPORT_TASKS
from sync_hermes.api.ledger.tasks import GET_TASK, LIST_TASKS, PRIORITIZE_TASK, REOPEN_TASK
from sync_hermes.api.ledger.waiting import GET_WAITING
from sync_hermes.core.errors import Invalid
from sync_hermes.work.ledger.readers.trackers import read_tracker
from tests.needs import shared_data
from tests.support.site import command, command_json
from tests.support.work import claim


def bead(id_, status="open", blockers=(), **fields):
    links = [{"issue_id": id_, "depends_on_id": other, "type": "blocks"} for other in blockers]
    return {"id": id_, "title": f"Do {id_}", "status": status, "dependencies": links, **fields}


@pytest.fixture
def run(site, tmp_path):
    def run(*beads, **arguments):
        path = tmp_path / "issues.jsonl"
        path.write_text("".join(json.dumps(one) + "\n" for one in beads))
        found = read_tracker(tmp_path).tasks
        return site.operator.call(
            IMPORT_TASKS, team="crew", source="beads", tasks=found, **arguments
        )

    return run


def imported(site):
    listed = site.operator.call(LIST_TASKS, limit=1_000).tasks
    return {t.imported_as.partition(":")[2]: site.operator.call(GET_TASK, id=t.id) for t in listed}


def test_a_real_beads_export_keeps_states_priorities_and_links(site):
    path = shared_data("beads/issues.jsonl")
    issues = {issue["id"]: issue for issue in map(json.loads, path.read_text("utf-8").splitlines())}

    dry = command_json("task", "import", path, "--team", "crew", "--dry-run")
    assert site.operator.call(LIST_TEAMS).total == 0
    first, second = (command_json("task", "import", path, "--team", "crew") for _ in range(2))

    assert dry == first | {"dry_run": True}
    assert (first["added"], first["links"], len(first["missing_links"])) == (704, 715, 30)
    assert (second["unchanged"], second["states"]) == (704, first["states"])
    tasks = imported(site)
    for id_, issue in issues.items():
        links = [link for link in issue.get("dependencies", ()) if link["depends_on_id"] in issues]
        assert tasks[id_].priority == issue["priority"]
        assert Counter((link.task, link.kind) for link in tasks[id_].links) == Counter(
            (tasks[link["depends_on_id"]].id, link["type"]) for link in links
        )
        blockers = [issues[link["depends_on_id"]] for link in links if link["type"] == "blocks"]
        waits = any(blocker["status"] != "closed" for blocker in blockers)
        plain = {"closed": "completed", "pinned": "blocked", "open": "blocked" if waits else "open"}
        assert tasks[id_].state == plain.get(issue["status"], "running")


def test_a_second_run_follows_the_tracker_except_where_work_began_here(site, run, worker):
    run(bead("a", assignee="WORKER"), bead("b"), bead("c", blockers=["b"]), bead("d", "closed"))
    assert claim(worker)[0].assignee == "worker"

    report = run(
        bead("a", "closed"),
        bead("b", "closed"),
        bead("c", blockers=["b"], priority=0),
        bead("d"),
        bead("e"),
    )

    assert (report.added, report.updated, report.kept) == (1, 2, ["a", "d"])
    states = {id_: task.state for id_, task in imported(site).items()}
    assert states == {"a": "claimed", "b": "completed", "c": "open", "d": "completed", "e": "open"}


def test_work_in_hand_elsewhere_is_not_claimed_here_until_it_is_released(site, run, worker):
    admin = site.agent("admin", "admin")
    run(bead("a", "in_progress"), bead("b", "someday"), bead("c", "closed"))
    assert claim(worker) == (None, None)
    assert admin.call(GET_WAITING).total == 0

    admin.call(REOPEN_TASK, id=imported(site)["a"].id)

    assert claim(worker)[0].imported_as == "beads:a"


def test_a_task_that_is_held_elsewhere_follows_its_tracker_though_it_was_steered_here(site, run):
    run(bead("a", "in_progress"), bead("b", blockers=["a"]))
    site.operator.call(PRIORITIZE_TASK, id=imported(site)["a"].id, priority=0)

    run(bead("a", "closed"), bead("b", blockers=["a"]))

    tasks = imported(site)
    assert (tasks["a"].state, tasks["a"].priority, tasks["b"].state) == ("completed", 0, "open")


def test_links_that_cannot_be_kept_are_reported(site, run):
    report = run(
        bead("a", blockers=["b", "gone"]), bead("b", blockers=["a"]), bead("c", blockers=["c"])
    )

    assert [(link.task, link.to) for link in report.missing_links] == [("a", "gone")]
    assert sorted((link.task, link.to) for link in report.cyclic_links) == [("b", "a"), ("c", "c")]
    assert (report.links, report.states) == (1, {"blocked": 1, "open": 2})
    with pytest.raises(Invalid, match="'a' stands 2 times"):
        run(bead("a"), bead("a"))


def test_a_bad_line_is_named_and_another_kind_of_file_is_refused(tmp_path):
    path = tmp_path / "export.jsonl"
    path.write_text(
        f'{json.dumps(bead("a"))}\r\n\r\n{{"id": "b"}}\r\n{{"id": "c", "ti', "utf-8-sig"
    )
    (tmp_path / "notes.txt").write_text("Buy milk.")

    refused = command("task", "import", path, "--team", "crew", check=False).stderr
    other = command("task", "import", tmp_path / "notes.txt", "--team", "crew", check=False).stderr

    assert "line 3: title" in refused
    assert "line 4: is not JSON" in refused
    assert "neither a Beads export" in other
    assert command_json("task", "import", path, "--team", "crew", "--skip-bad")["added"] == 1
