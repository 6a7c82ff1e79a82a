"""Mixed writes over HTTP that go on through a fault, and a record of what was acknowledged."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx2

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.operation import PREFIX
from tests.support.processes import wait_for
from tests.support.samples import row

WRITERS = 3

# For each kind of write: the operation, and where its marks are kept.
_KEPT = {
    "create_task": "SELECT title FROM tasks WHERE team_id IS NOT NULL AND title LIKE 'load-%'",
    "record_choices": "SELECT s.question FROM choices c JOIN scenarios s ON s.id = c.scenario_id"
    " WHERE s.question LIKE 'load-%'",
    "put_skill": "SELECT reason FROM skill_versions",
    "submit_feedback": "SELECT comment FROM feedback",
}


class Load:
    def __init__(self, site, url):
        self._site, self._url = site, url
        self._keys = []
        for number in range(WRITERS):
            site.operator.call(ADD_MEMBER, team="crew", person=f"writer{number}")
            self._keys.append(site.key(f"writer{number}", human=True))
        self._acknowledged = []  # The operation, the mark that it wrote, and the request's id.
        self._rounds = [0] * WRITERS
        self.refused = []  # A status, or None for no answer.
        self._stopped = threading.Event()

    @contextmanager
    def running(self):
        with ThreadPoolExecutor(WRITERS) as pool:
            self._writers = [pool.submit(self._write, number) for number in range(WRITERS)]
            try:
                self.goes_on()
                yield self
            finally:
                self._stopped.set()
        for writer in self._writers:
            writer.result()

    def goes_on(self):
        """Returns once each writer has had every kind of write acknowledged, from now."""
        before = list(self._rounds)
        self.until(lambda: all(a > b + 1 for a, b in zip(self._rounds, before, strict=True)))

    def until(self, look):
        wait_for(lambda: any(one.done() and one.result() for one in self._writers) or look())

    def check_nothing_was_lost(self):
        assert set(self.refused) <= {None, 503}
        rows = self._site.sql("SELECT operation, id FROM audit_log WHERE outcome = 'ok'")
        audited = {tuple(one) for one in rows}
        assert {(operation, id_) for operation, _, id_ in self._acknowledged} <= audited
        for operation, query in _KEPT.items():
            kept = [mark for (mark,) in self._site.sql(query)]
            acknowledged = {mark for its, mark, _ in self._acknowledged if its == operation}
            assert acknowledged
            assert acknowledged <= set(kept), operation
            # What got no answer is whole or absent: once, and with its audit row.
            [(calls,)] = self._site.sql(
                "SELECT count(*) FROM audit_log WHERE outcome = 'ok' AND surface = 'rest'"
                f" AND operation = '{operation}'"
            )
            assert len(kept) == len(set(kept)) == calls, operation
        print(f"{len(self._acknowledged)} acknowledged, {len(self.refused)} not")

    def _write(self, number):
        headers = {"Authorization": f"Bearer {self._keys[number]}"}
        with httpx2.Client(base_url=self._url + PREFIX, headers=headers, timeout=120) as http:
            for turn in itertools.count():
                if self._round(http, f"writer{number}", f"load-{number}-{turn}"):
                    self._rounds[number] += 1
                if self._stopped.wait(0.3):  # The cores are shared with other tests.
                    return

    def _round(self, http, person, mark):
        def sent(operation, method, path, **body):
            try:
                response = http.request(method, path, json=body or None)
            except httpx2.TransportError:
                return self.refused.append(None)
            if not response.is_success:
                return self.refused.append(response.status_code)
            self._acknowledged.append((operation, mark, response.headers["X-Request-Id"]))
            return response.json()

        choice = row(person, mark, question=mark)
        skill = f"---\nname: notes\ndescription: Takes notes.\n---\n{mark}\n"
        replies = [
            sent("create_task", "POST", "/tasks", team="crew", title=mark),
            sent("record_choices", "POST", "/choices", team="crew", choices=[choice]),
            sent("put_skill", "PUT", "/skills/notes", files={"SKILL.md": skill}, reason=mark),
            read := sent("get_profile", "GET", "/profile"),
        ]
        feedback = {"read_id": read and read["read_id"], "useful": True, "comment": mark}
        return read and sent("submit_feedback", "POST", "/feedback", **feedback) and all(replies)
