"""The LLM is scripted: it hangs, then fails for longer than a job's usual attempts, then works."""

import socket
import threading

import pytest

from sync_hermes.api.captures import CAPTURE_DECISION, GET_CAPTURE
from sync_hermes.core.settings import LlmSettings
from tests.faults.load import Load
from tests.support.meetings import PLANTED, finds_the_planted, logged, long_meeting
from tests.support.scripted_model import scripted_model

pytestmark = pytest.mark.slow

FAILURES = "SELECT failures FROM tasks WHERE job = 'capture_decision'"


def test_a_slow_and_then_failing_llm_holds_up_no_call_and_its_capture_ends_unasked(site):
    reached, gives_up = threading.Event(), threading.Event()

    def hangs(_):
        reached.set()
        gives_up.wait(120)
        return 503

    def capture():
        return site.operator.call(GET_CAPTURE, team="crew", id=started.id)

    with scripted_model() as model:
        model.script, model.otherwise = [finds_the_planted, hangs], 503
        llm = LlmSettings(f"http://127.0.0.1:{model.port}/v1", "scripted")
        site = site.beside(llm=llm, rate_limit=0)
        with Load(site, site.url).running() as load:
            started = site.operator.call(
                CAPTURE_DECISION, team="crew", transcript=long_meeting(300)
            )
            assert reached.wait(120)
            load.goes_on()
            gives_up.set()
            load.until(lambda: site.sql(FAILURES) == [(2,)])
            site.clock.advance(5)  # The pause before the third attempt.
            load.until(lambda: site.sql(FAILURES) == [(3,)])
            assert (capture().state, capture().outage) == ("running", True)
            model.otherwise = finds_the_planted
            site.clock.advance(10)
            load.until(lambda: capture().has_ended)

    assert (capture().state, capture().outage) == ("completed", False)
    assert [one.text for one in logged(site)] == list(PLANTED.values())
    load.check_nothing_was_lost()
    assert not load.refused


def test_an_llm_that_stays_out_of_reach_is_given_up_in_the_end(sqlite_site, monkeypatch):
    monkeypatch.setattr("openai._base_client.INITIAL_RETRY_DELAY", 0)
    deaf = sqlite_site.closing(socket.socket())
    deaf.bind(("127.0.0.1", 0))  # The port is ours, and refuses.
    url = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
    site = sqlite_site.beside(llm=LlmSettings(url, "absent"))
    site.record([{"person": "member", "scenario": "s", "choice": "Yes"}])
    started = site.operator.call(CAPTURE_DECISION, team="crew", transcript=long_meeting(10))

    states = []
    for _ in range(20):
        site.service.jobs.run_due()
        states.append(site.operator.call(GET_CAPTURE, team="crew", id=started.id).state)
        site.clock.advance(600)

    assert states.index("failed") == 18
