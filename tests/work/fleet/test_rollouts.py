"""Rollouts and rescues, with agents that only check in."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from sync_hermes.api.fleet import rollouts as api
from sync_hermes.api.fleet.work import GET_ASSIGNMENT
from sync_hermes.api.ledger.tasks import CANCEL_TASK
from sync_hermes.app.service import Service
from sync_hermes.core.errors import Conflict, Invalid
from tests.support.fleet import Fleet, roster, spent
from tests.support.work import create


def promote(fleet):
    return fleet.call(api.PROMOTE_ROLLOUT)


def everyone_checks_in(fleet, times=1):
    for name in [*fleet.agents] * times:
        fleet.check_in(name)


def test_a_manifest_goes_to_a_canary_and_then_to_all_unless_paused(fleet):
    everyone_checks_in(fleet)
    new = fleet.roll_out("ada", needs_evaluation=True)
    assert fleet.wanted() == {"ada": new, "bo": None, "cy": None}
    with pytest.raises(Conflict, match="that exact manifest"):
        promote(fleet)
    fleet.check_in("ada", manifest="0" * 64)
    with pytest.raises(Conflict, match="that exact manifest"):
        promote(fleet)
    fleet.check_in("ada")
    other = fleet.call(api.CREATE_MANIFEST, hermes_version="0.19.0", model="other").sha256
    for sha256, passed in ((other, True), (new, False)):
        fleet.call(api.EVALUATE_MANIFEST, sha256=sha256, passed=passed, uri="ci")
        with pytest.raises(Conflict, match="passed no evaluation"):
            promote(fleet)
    fleet.call(api.EVALUATE_MANIFEST, sha256=new, passed=True, uri="ci")

    assert promote(fleet).state == "spreading"
    create(fleet.boss)
    # No work until it has switched manifest.
    assert fleet.check_in("bo", wants_work=True).task is None
    fleet.call(api.PAUSE_ROLLOUT, paused=True)
    everyone_checks_in(fleet)
    assert fleet.wanted() == {"ada": new, "bo": new, "cy": None}

    fleet.call(api.PAUSE_ROLLOUT, paused=False)
    everyone_checks_in(fleet, 2)
    assert (fleet.status.rollout.state, fleet.status.rollout.running_it) == ("completed", 3)
    fleet.apply(roster("ada", "bo", "cy", "di"))
    assert fleet.site.agent("di").call(GET_ASSIGNMENT, team="crew").manifest == new

    fleet.call(api.ROLL_BACK_ROLLOUT)
    assert (set(fleet.wanted().values()), fleet.rescues()) == ({None}, [])


def test_a_bad_canary_that_tells_two_replicas_is_rolled_back_with_one_rescue(fleet):
    good = fleet.roll_out("ada")
    fleet.check_in("ada")
    promote(fleet)
    bad, key = fleet.roll_out("ada", model="bad"), fleet.site.key("ada", scopes=["ledger"])
    replicas = [site.http(key) for site in (fleet.site, fleet.site.beside())]
    report = {"health": "unhealthy", "manifest": bad, "note": "It cannot reach its model."}

    def tell(replica):
        return replica.post("/team/crew/fleet/check-in", json=report).status_code

    with ThreadPoolExecutor(12) as pool:
        assert set(pool.map(tell, replicas * 6)) == {200}

    [rescue], rollout = fleet.rescues(), fleet.status.rollout
    assert (rollout.state, rollout.rescue) == ("rolled_back", rescue.id)
    assert set(fleet.wanted().values()) == {good}
    assert ("rescue", rescue.id) in fleet.waiting()
    # Only a rescuer or a person takes it.
    assert fleet.check_in("bo", wants_work=True).task is None


def test_a_canary_that_falls_silent_is_found_once_by_two_watching_replicas(fleet):
    fleet.roll_out("ada")
    everyone_checks_in(fleet)
    fleet.check_in("cy", health="stopped")
    replicas = [fleet.site, fleet.site.beside()]
    for site in replicas:
        site.clock.advance(179)
    fleet.check_in("bo")
    assert [site.service.jobs.run_due() for site in replicas] == [[], []]

    for site in replicas:
        site.clock.advance(2)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda site: site.service.jobs.run_due(), replicas * 3))

    assert [one.health for one in fleet.status.agents] == ["silent", "healthy", "stopped"]
    assert (fleet.status.rollout.state, len(fleet.rescues())) == ("rolled_back", 1)
    assert fleet.site.service.jobs.run_due() == []


def test_a_manifest_that_breaks_several_agents_has_one_rescue(fleet):
    everyone_checks_in(fleet)
    new = fleet.roll_out("ada")
    fleet.check_in("ada")
    promote(fleet)
    everyone_checks_in(fleet)

    for name in ("bo", "cy"):
        fleet.check_in(name, health="unhealthy", manifest=new)

    assert (set(fleet.wanted().values()), len(fleet.rescues())) == ({None}, 1)


def test_a_rollout_waits_for_a_busy_agent_and_is_not_blamed_for_one_that_was_failing(sqlite_site):
    fleet = Fleet(sqlite_site, roster("ada", "bo", "cy"))
    at_work = spent(task=create(fleet.boss).id)
    fleet.check_in("bo", run=at_work)
    fleet.check_in("cy", health="unhealthy")
    new = fleet.roll_out("ada")
    fleet.check_in("ada")
    promote(fleet)

    for _ in range(2):
        fleet.check_in("bo", run=at_work)
        fleet.check_in("cy", health="unhealthy")
    assert fleet.wanted() == {"ada": new, "bo": None, "cy": None}

    for _ in range(2):
        fleet.check_in("bo")
    fleet.check_in("cy", health="unhealthy")
    assert (fleet.status.rollout.state, len(fleet.rescues())) == ("completed", 1)
    assert set(fleet.wanted().values()) == {new}


def test_no_agent_is_blamed_for_the_time_that_the_service_was_down(sqlite_site):
    fleet = Fleet(sqlite_site, roster("ada", "bo"))
    fleet.roll_out("ada")
    everyone_checks_in(fleet)
    sqlite_site.clock.advance(3_600)

    restarted = sqlite_site.closing(Service(sqlite_site.settings, sqlite_site.clock))
    assert restarted.jobs.run_due() == []
    sqlite_site.clock.advance(170)
    fleet.check_in("ada")
    sqlite_site.clock.advance(10)
    restarted.jobs.run_due()

    assert [one.title for one in fleet.rescues()] == ["Rescue bo"]
    assert fleet.status.rollout.state == "canary"


def test_one_failure_has_one_rescue_however_long_it_lasts_or_flaps(fleet):
    for health in ("unhealthy", "unhealthy", "healthy", "unhealthy"):
        fleet.check_in("ada", health=health)
    [first] = fleet.rescues()
    fleet.boss.call(CANCEL_TASK, id=first.id)
    fleet.check_in("ada", health="unhealthy")
    assert len(fleet.rescues()) == 1

    for health in ("healthy", "unhealthy"):
        fleet.check_in("ada", health=health)
    assert len(fleet.rescues()) == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"skills": {"a": {"files": {"SKILL.md": "x", "../up": "x"}}}}, "stay inside"),
        ({"skills": {"a": {"files": {"notes.md": "x"}}}}, "no SKILL.md"),
        ({"skills": {"../a": {"files": {"SKILL.md": "x"}}}}, "pattern"),
        ({"rules": "gates: {cross_profiles: true}"}, "is no rule"),
    ],
)
def test_a_manifest_that_no_worker_could_apply_is_refused(sqlite_site, content, cause):
    sqlite_site.agent("ada")
    with pytest.raises(Invalid, match=cause):
        sqlite_site.operator.call(api.CREATE_MANIFEST, team="crew", hermes_version="1", **content)
