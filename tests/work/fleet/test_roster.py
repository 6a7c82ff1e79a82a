import re

import pytest

from sync_hermes.api.fleet.roster import CHECK_FLEET, GET_ROSTER
from sync_hermes.api.ledger.tasks import ANSWER_TASK
from sync_hermes.api.ledger.work import ASK_ON_TASK
from sync_hermes.core.errors import Invalid, NotFound
from tests.needs import ROOT
from tests.support.fleet import Fleet, roster, spent
from tests.support.site import command, command_json
from tests.support.work import create, do


def with_agents(**agents):
    machines = {"a": {"host": "a.lan"}, "also-a": {"host": "A.lan"}, "b": {"host": "b.lan"}}
    declared = roster(machines=machines)
    return declared | {"agents": {n: {"harnesses": "plain", **it} for n, it in agents.items()}}


def ports(applied):
    return {name: agent.port for name, agent in applied.roster.agents.items()}


def test_the_manuals_roster_is_applied_after_a_dry_run(sqlite_site, tmp_path):
    sqlite_site.agent("boss", "admin", "work")
    manual = (ROOT / "docs/agents-at-work/fleet.md").read_text("utf-8")
    (path := tmp_path / "roster.yaml").write_text(re.findall(r"```yaml\n(.*?)```", manual, re.S)[0])

    assert (
        "+agents.scout.port: 9900"
        in command("fleet", "apply", path, "--team=work", "--dry-run").stdout
    )
    assert command_json("team", "members", "work")["total"] == 1

    command("fleet", "apply", path, "--team", "work")
    assert command_json("fleet", "apply", path, "--team", "work")["diff"] == ""
    assert command("fleet", "status", "--team", "work").stdout.count("unseen") == 3


def test_an_agent_keeps_its_port_and_only_those_whose_part_changed_must_apply_it(sqlite_site):
    fleet = Fleet(sqlite_site, with_agents(ada={"machine": "a"}, bo={"machine": "also-a"}))
    for name in fleet.agents:
        fleet.check_in(name)
    assert fleet.call(CHECK_FLEET).ok

    changed = {"al": {"machine": "a"}, "bo": {"machine": "also-a", "persona": "New"}}
    applied = fleet.apply(with_agents(**changed, ada={"machine": "a"}, cy={"machine": "b"}))

    assert ports(applied) == {"ada": 9900, "bo": 9901, "al": 9902, "cy": 9900}
    assert [one.agent for one in fleet.call(CHECK_FLEET).drift] == ["al", "bo", "cy"]
    fleet.apply(with_agents(**changed))
    with pytest.raises(NotFound, match="not on the roster"):
        fleet.check_in("ada")


@pytest.mark.parametrize(
    ("one", "other", "cause"),
    [
        ({"machine": "a", "port": 9000}, {"machine": "also-a", "port": 9000}, "share the port"),
        ({"home": "~/x"}, {"home": "~/y/../X/"}, "share the home"),
        ({"home": "/srv/x"}, {"home": "/srv/x/inner"}, "share the home"),
        ({"home": "~/.hermes"}, {}, "not a home of"),
        ({"home": "~/../beside"}, {}, "not a home of"),
        ({"home": "relative"}, {}, "home"),
        ({"machine": "absent"}, {}, "which the roster lacks"),
        ({"harnesses": []}, {}, "needs one of `endpoints`"),
        ({"command": ["rm"]}, {}, "Extra inputs"),
    ],
)
def test_a_bad_roster_is_refused_and_the_last_stands(sqlite_site, one, other, cause):
    fleet = Fleet(sqlite_site, roster("old"))

    with pytest.raises(Invalid, match=cause):
        fleet.apply(with_agents(ada=one, bo=other))

    assert list(fleet.call(GET_ROSTER).roster.agents) == ["old"]


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"harness": {"command": "make test"}}, "is a list, such as"),
        ({"harness": {"when": "gpu"}}, "ada would never use it"),
        ({"agent": {"machine": "a"}, "machines": {"a": {"root": "/" + "a" * 499}}}, "ada.home"),
    ],
)
def test_a_roster_that_could_not_work_is_refused(sqlite_site, parts, cause):
    with pytest.raises(Invalid, match=cause):
        Fleet(sqlite_site, roster("ada", **parts))


def test_a_question_waits_for_its_owner_and_is_stuck_after_an_hour(fleet):
    task = create(fleet.boss)
    lease = fleet.check_in("ada", wants_work=True).lease
    fleet.agents["ada"].call(ASK_ON_TASK, id=task.id, lease=lease, question="Which one?")
    assert (fleet.status.stuck, "Which one?" in fleet.waiting()["question", task.id]) == ([], True)

    fleet.site.clock.advance(3_600)

    assert [(one.cause, one.detail) for one in fleet.status.stuck] == [
        ("waiting_for_input", "Which one?")
    ]
    fleet.boss.call(ANSWER_TASK, id=task.id, answer="That one.")
    assert fleet.status.stuck == []


def test_a_review_is_one_reviewers_at_a_time_and_after_three_tries_a_persons(site):
    fleet = Fleet(site, roster("ada", "bo", "cy", harness={"reviews": True}))
    task = do(fleet.agents["ada"], create(fleet.boss))

    def reviewers():
        return [name for name in fleet.agents if fleet.check_in(name, wants_work=True).task]

    assert reviewers() == ["bo"]
    site.clock.advance(50)
    fleet.check_in("bo", run=spent(task=task.id))
    site.clock.advance(50)
    assert (fleet.agent("bo").is_reviewing, reviewers()) == (True, [])
    for due in (["bo"], ["bo"], []):
        site.clock.advance(61)
        assert reviewers() == due
    assert ("review", task.id) in fleet.waiting()
