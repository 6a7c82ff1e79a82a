"""Handlers that hand out the readings that are due, and accept the answers of any model."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete, insert, select

from sync_hermes.access.call import Call, Handler, handles
from sync_hermes.api import readings as api
from sync_hermes.api.fields import AboutPerson
from sync_hermes.core.errors import Invalid, Unavailable
from sync_hermes.core.language.llm import CutOff, Llm
from sync_hermes.people.reading.answers import Malformed, parse_answer, task_of
from sync_hermes.people.reading.jobs import Checked, Due, ReadingJob
from sync_hermes.people.reading.tables import readings

_MOST_OPEN = 20  # For each person. Starting another deletes the oldest.
_MOST_PROBLEMS = 10
_UNKNOWN = "No such reading is open: it was answered already, or is too old. Start another."


def handlers(jobs: Sequence[ReadingJob[Any]], llm: Llm | None) -> list[Handler]:
    own = _Readings(jobs, llm)
    return [
        handles(api.START_READING, own.start),
        handles(api.SUBMIT_READING, own.submit),
        handles(api.READ_WITH_LLM, own.read_with_llm),
        handles(api.GET_READER, own.get_reader),
        handles(api.RESTART_READINGS, own.restart),
    ]


class _Readings:
    def __init__(self, jobs: Sequence[ReadingJob[Any]], llm: Llm | None) -> None:
        self._jobs = {job.kind: job for job in jobs}
        self._llm = llm

    def start(self, call: Call, query: api.ReadingQuery) -> api.StartedReading:
        if not (found := self._first_due(call, query)):
            return api.StartedReading(task=None)
        job, due = found
        theirs = readings.c.person_id == call.person.id
        newest = select(readings.c.id).where(theirs).order_by(readings.c.id.desc())
        kept = newest.limit(_MOST_OPEN - 1)
        call.db.execute(delete(readings).where(theirs, readings.c.id.not_in(kept)))
        row = {"id": call.id, "kind": job.kind, "subject": due.subject, "started_at": call.at}
        call.db.execute(insert(readings).values(person_id=call.person.id, **row))
        call.target.object_id = call.id
        return api.StartedReading(
            task=task_of(call.id, job.kind, job.instructions, due.text, job.answer)
        )

    def submit(self, call: Call, given: api.ReadingAnswer) -> api.ReadingOutcome:
        """Checks an answer.

        A bad one is not raised as an error, since hosts disable a server after three in a row.
        """
        which = {"id": given.id, "person_id": call.person.id}
        if not (row := call.db.execute(select(readings).filter_by(**which)).first()):
            return api.ReadingOutcome(kind="", done=False, found=0, problems=[_UNKNOWN])
        call.target.object_id = row.id
        outcome = _check(call, self._jobs[row.kind], row.subject, given.answer)
        if outcome.done:
            call.db.execute(delete(readings).filter_by(**which))
        return outcome

    def read_with_llm(self, call: Call, query: api.ReadingQuery) -> api.LlmReading:
        if self._llm is None:
            raise Invalid("The service has no LLM. Set SYNC_LLM_URL and SYNC_LLM_MODEL there.")
        while found := self._first_due(call, query):
            job, due = found
            try:
                schema = job.answer.model_json_schema()
                answer = self._llm.structured(job.instructions, due.text, schema)
            except CutOff as error:
                query = _with_half_the_text(query, due, error)
                continue
            return api.LlmReading(outcome=_check(call, job, due.subject, answer))
        return api.LlmReading(outcome=None)

    def get_reader(self, call: Call, _: AboutPerson) -> api.ServiceReader:
        return api.ServiceReader(llm=self._llm.model if self._llm else None)

    def restart(self, call: Call, given: api.Restart) -> api.Restarted:
        for job in self._asked_for(given.kind):
            job.start_over(call)
        return api.Restarted(person=call.person.handle)

    def _asked_for(self, kind: api.ReadingKind | None) -> list[ReadingJob[Any]]:
        return [self._jobs[one] for one in ([kind] if kind else api.DEFAULT_KINDS)]

    def _first_due(self, call: Call, query: api.ReadingQuery) -> tuple[ReadingJob[Any], Due] | None:
        pairs = ((job, job.due(call, query)) for job in self._asked_for(query.kind))
        return next(((job, due) for job, due in pairs if due), None)


def _check(
    call: Call, job: ReadingJob[Any], subject: Any, given: str | dict[str, Any]
) -> api.ReadingOutcome:
    try:
        done, found, problems = job.accept(call, subject, parse_answer(job.answer, given))
    except Malformed as error:
        done, found, problems = Checked(False, 0, [str(error)])
    told = list(dict.fromkeys(problems))[:_MOST_PROBLEMS]
    return api.ReadingOutcome(kind=job.kind, done=done, found=found, problems=told)


def _with_half_the_text(query: api.ReadingQuery, due: Due, error: CutOff) -> api.ReadingQuery:
    half = min(len(due.text), query.most_characters) // 2
    if half < api.FEWEST_CHARACTERS // 2:
        cause = str(error) or "The LLM cut off its answer, even to the shortest reading."
        raise Unavailable(f"{cause} Nothing was lost.")
    return query.model_copy(update={"most_characters": half})
