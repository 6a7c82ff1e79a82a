import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from sync_hermes.api.ledger.tasks import GET_TASK, LIST_TASKS
from sync_hermes.api.sources import ADD_SOURCE, LIST_SOURCES, REMOVE_SOURCE
from sync_hermes.core.errors import NotFound
from sync_hermes.work.ledger import jobs
from sync_hermes.work.ledger.runner import LEASE_SECONDS
from tests.support.site import command_json
from tests.support.work import claim, now


@pytest.fixture
def game(site, empty_postgresql):
    """A source that is pulled every 10 minutes, with a good row and a bad one."""
    with psycopg.connect(empty_postgresql, autocommit=True) as db:
        db.execute("CREATE TABLE votes (person text, question text, options text, choice text)")
        db.execute(
            "INSERT INTO votes VALUES ('a', 'Go?', 'Y|N', 'Y'), ('b', 'Go?', '', 'Zanzibar')"
        )
        source = {"url": empty_postgresql, "query": "TABLE votes", "every_minutes": 10}
        site.operator.call(ADD_SOURCE, name="game", team="crew", **source)
        yield db


def jobs_of(site):
    return pulls(site.operator.call(LIST_TASKS, jobs=True).tasks)


def pulls(among):
    """Keeps only the pull jobs, since each pull also queues replay jobs."""
    return [job for job in among if job.title.startswith("pull_source")]


def test_a_source_is_pulled_on_its_schedule_and_the_job_holds_no_personal_text(site, game):
    assert [job.state for job in pulls(site.service.jobs.run_due())] == ["completed"]
    game.execute("INSERT INTO votes VALUES ('a', 'Stay?', '', 'Y')")
    assert site.service.jobs.run_due() == []

    site.clock.advance(601)
    site.service.jobs.run_due()

    assert site.profile("a").choices_count == 2
    [source] = site.operator.call(LIST_SOURCES).sources
    assert source.last_job.endswith("completed: 1 new, 0 updated, 1 skipped.")
    assert [entry.caller for entry in site.audit(operation="pull_source")] == ["service"] * 2
    assert "Zanzibar" not in site.dump()
    site.operator.call(REMOVE_SOURCE, name="game")
    site.clock.advance(601)
    assert site.service.jobs.run_due() == []


def test_replicas_run_each_job_once(site, game):
    replicas = [site.beside().service.jobs for _ in range(4)]

    with ThreadPoolExecutor(4) as pool:
        ran = [job for done in pool.map(lambda runner: runner.run_due(), replicas) for job in done]

    assert len(pulls(ran)) == len(jobs_of(site)) == len(site.audit(operation="pull_source")) == 1


def test_nobody_else_can_see_or_claim_a_job_and_a_dead_replicas_job_is_run_again(site, game):
    owner = site.agent("owner", "owner")
    with site.service.database.connect() as db:
        jobs.enqueue_due(db, site.clock())
        db.commit()
        [job] = jobs_of(site)
        assert claim(owner) == (None, None)
        jobs.claim_next(db, site.clock(), LEASE_SECONDS, ["pull_source"])  # The replica then dies.
        db.commit()

    assert owner.call(LIST_TASKS, jobs=True).total == 0
    with pytest.raises(NotFound):
        now(owner, job)
    assert site.service.jobs.run_due() == []
    site.clock.advance(LEASE_SECONDS)
    [done] = pulls(site.service.jobs.run_due())
    assert (done.name, done.attempt) == (job.id, 2)


def test_a_job_that_cannot_work_fails_with_its_code_and_is_not_retried(site, game):
    game.execute("ALTER TABLE votes RENAME TO zanzibar")

    site.service.jobs.run_due()

    [job] = jobs_of(site)
    failed = site.operator.call(GET_TASK, id=job.id)
    assert (failed.cause, failed.detail, failed.attempt) == ("permanent_error", "invalid", 1)


def test_a_running_service_does_its_jobs_by_itself(site, game):
    assert site.url
    deadline = time.monotonic() + 60

    while [job.state for job in jobs_of(site)] != ["completed"] and time.monotonic() < deadline:
        time.sleep(0.1)

    assert site.profile("a").choices_count == 1


def test_with_no_service_a_command_runs_them(site, game):
    assert {job["state"] for job in command_json("task", "run-jobs")["jobs"]} == {"completed"}
    assert site.profile("a").choices_count == 1
