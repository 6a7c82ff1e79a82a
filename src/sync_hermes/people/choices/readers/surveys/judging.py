"""Judges one column of a form, by its header, by what it holds and by its neighbours."""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence

from sync_hermes.core.grids.cells import header_key, quoted
from sync_hermes.core.text import fold
from sync_hermes.people.choices.readers.columns import header_keys
from sync_hermes.people.choices.readers.doubts import Doubt
from sync_hermes.people.choices.readers.models import DATE, IGNORE, QUESTION, REASON
from sync_hermes.people.choices.readers.surveys import wording
from sync_hermes.people.choices.readers.surveys.asking import doubt_about
from sync_hermes.people.choices.readers.surveys.contents import Column, Prose, Shape
from sync_hermes.people.choices.readers.surveys.plan import NEAR, FormPlan, Verdict
from sync_hermes.people.choices.readers.surveys.respondents import Naming
from sync_hermes.people.choices.readers.surveys.ticks import is_comment_on

_PLAIN_ANSWERS = header_keys(
    "yes, no, maybe, y, n, agree, disagree, neutral, abstain, approve, reject, for, against, ja, "
    "nein, oui, non, sí, si, sim, não, はい, いいえ, 是, 否"
)
_STATES = frozenset({"complete", "completed", "partial", "finished", "submitted", "incomplete"})


def holds_timestamps(column: Column) -> bool:
    """Whether it holds the times of the responses, as opposed to times that people picked."""
    if column.shape is not Shape.TIME or wording.has_question_mark(column.header):
        return False
    is_known = column.heading.is_the_tools or wording.is_bookkeeping(column.header)
    return is_known or column.at == 0 or column.is_mostly_different or not column.are_round_times


def _is_surely_the_tools(column: Column) -> bool:
    is_id = header_key(column.header) in wording.TOOL_IDS
    return is_id or column.shape is Shape.NETWORK or holds_timestamps(column)


def _is_contact(column: Column) -> bool:
    """Whether it is a name or an address among the parts of a question such as "About you"."""
    part = column.heading.part
    is_name = wording.person_rank(part) is not None or wording.name_key(part) in wording.SURNAMES
    return is_name and column.is_mostly_different


class Judge:
    def __init__(self, plan: FormPlan, columns: Sequence[Column], asked: Sequence[Column]) -> None:
        """`asked` has the columns that may be questions."""
        self._plan, self._columns = plan, columns
        # A tool keeps its own columns together, before or after all that the form asked.
        self._sentences = [one.at for one in asked if wording.is_sentence(one.header)]
        self._tools_own = [one.at for one in columns if _is_surely_the_tools(one)]
        self._times_asked = Counter(wording.without_numbers(one.header) for one in asked)
        names = plan.person.names() if plan.person else {}
        self._names = {row: fold(name) for row, name in names.items()}
        self._named_by = {column.at for column in plan.person.columns} if plan.person else set()

    def verdict_on(self, column: Column) -> Verdict | Doubt:
        heading = column.heading
        if not column.header and column.texts:
            return Verdict(IGNORE, "has no header")
        if heading.is_the_tools or wording.is_bookkeeping(column.header) or _is_contact(column):
            return Verdict(IGNORE)
        if wording.is_follow_up(column.header) or is_comment_on(heading.part):
            return self._as_reason(column)
        if wording.asks_for_remarks(column.header):
            # A box for comments under each question is about that question. A lone one is not.
            is_repeated = self._times_asked[wording.without_numbers(column.header)] > 1
            return self._as_reason(column) if is_repeated else Verdict(IGNORE)
        if not column.texts:
            # A question that nobody answered still keeps its reason from the question before it.
            is_asked = wording.stands_alone(column.header) or self._precedes_a_follow_up(column)
            return Verdict(QUESTION) if is_asked else Verdict(IGNORE, "empty")
        if self._repeats_the_person(column):
            return Verdict(IGNORE, "names")
        if len(column.counts) == 1 and wording.asks_for_consent(column.header):
            return doubt_about(column, "may be a box that everyone had to tick", IGNORE, QUESTION)
        if verdict := self._by_shape(column) or self._as_text(column):
            return verdict
        return Verdict(QUESTION) if wording.is_sentence(column.header) else self._by_label(column)

    def _by_shape(self, column: Column) -> Verdict | Doubt | None:
        shape, is_sentence = column.shape, wording.is_sentence(column.header)
        if shape is None or shape is Shape.NUMBER:
            return None
        if shape in (Shape.NETWORK, Shape.PHONE) or holds_timestamps(column):
            return Verdict(IGNORE, shape)
        if shape in (Shape.TIME, Shape.DATE):
            if is_sentence or self._precedes_a_follow_up(column):
                return Verdict(QUESTION)
            roles = (QUESTION, IGNORE) if self._plan.date else (DATE, QUESTION, IGNORE)
            return doubt_about(column, f"holds {shape}", *roles)
        if wording.asks_for_contact(column.header) and column.is_mostly_different:
            return Verdict(IGNORE, shape)
        if not column.is_mostly_different or (is_sentence and shape is Shape.ID):
            return None
        if is_sentence or self._precedes_a_follow_up(column):
            return doubt_about(column, f"holds {shape}", QUESTION, IGNORE)
        return Verdict(IGNORE, shape)

    def _as_text(self, column: Column) -> Verdict | Doubt | None:
        """Judges a column that may hold what people typed. Returns None for any other."""
        header, prose = column.heading.part or column.header, column.prose
        if column.heading.is_typed and prose is not Prose.YES and column.shape is None:
            prose = Prose.YES if prose is Prose.MAYBE else Prose.MAYBE
        is_new = wording.stands_alone(header)
        has_cue = wording.mentions_a_reason(header) and not is_new
        if (
            not self._plan.questions
            and prose is Prose.YES
            and (has_cue or wording.refers_back(header))
        ):
            return self._doubt_about_order(column)
        if self._plan.current is None or (prose is Prose.NO and not has_cue):
            is_unexplained = prose is Prose.YES and not wording.is_sentence(header)
            return self._doubt_about_text(column, QUESTION) if is_unexplained else None
        if wording.mentions_the_answer(header) and column.is_mostly_different:
            return self._as_reason(column)
        if has_cue and (prose is not Prose.NO or wording.count_words(header) <= 3):
            return self._as_reason(column)
        if self._precedes_a_follow_up(column) or (is_new and prose is not Prose.YES):
            return Verdict(QUESTION)
        if prose is Prose.YES and not (
            is_new or self._plan.current.reasons or self._may_be_new(column)
        ):
            return self._as_reason(column)
        if prose is Prose.NO and not column.is_mostly_different:
            return None
        return self._doubt_about_text(column, IGNORE if is_new else REASON)

    def _may_be_new(self, column: Column) -> bool:
        """Whether free text may have a subject of its own, in whatever language it was asked for.

        That is so if its header is long, or if it closes a form that asked for no other reason.
        """
        if wording.refers_back(column.header) or column.heading.part:
            return False
        questions = self._plan.questions
        is_last = not self._sentences or column.at >= self._sentences[-1]
        closes = (
            is_last and len(questions) > 1 and not any(one.reasons for one in questions[-NEAR:])
        )
        return closes or wording.count_words(column.header) > 10

    def _doubt_about_text(self, column: Column, likeliest: str) -> Doubt:
        roles = dict.fromkeys([likeliest, *[REASON] * bool(self._plan.current), QUESTION, IGNORE])
        explained = {REASON: self._plan.current.text} if self._plan.current else {}
        return doubt_about(column, "may hold free text", *roles, explained=explained)

    def _as_reason(self, column: Column) -> Verdict | Doubt:
        question = self._plan.explained_by(column)
        is_misplaced = self._plan.has_reasons_first or not self._plan.questions
        if is_misplaced and column.texts and (doubt := self._doubt_about_order(column)):
            return doubt
        if question is None:
            return Verdict(IGNORE, "follows no question")
        # Two questions and then two reasons: the first reason may belong to either question.
        earlier = self._plan.questions[-2:-1]
        after = self._columns[column.at + 1 : column.at + 2]
        is_open = bool(earlier) and not (earlier[0].reasons or question.reasons)
        has_twin = self._precedes_a_follow_up(column) and column.texts.keys() & after[0].texts
        if is_open and has_twin and self._plan.named_in(column) is None:
            either = {f"{REASON}:#{one.first.at + 1}": one.text for one in (*earlier, question)}
            return doubt_about(column, "follows two questions", *either, explained=either)
        return Verdict(REASON)

    def _doubt_about_order(self, column: Column) -> Doubt | None:
        """In a sheet whose columns were reordered, a reason may stand before its question."""
        later = (one for one in self._columns[column.at + 1 : column.at + NEAR] if one.texts)
        after = next((one for one in later if wording.reads_as_question(one.header)), None)
        if after is None:
            return None
        either = {f"{REASON}:#{after.at + 1}": after.header}
        if self._plan.current:
            either[REASON] = self._plan.current.text
        return doubt_about(column, "stands before a question", *either, IGNORE, explained=either)

    def _by_label(self, column: Column) -> Verdict | Doubt:
        """Judges short values under a bare label, which a question and a tool's field both have."""
        values = set(map(fold, column.counts)) if len(column.counts) < 10 else {""}
        is_plain = all(value.rpartition(" ")[2] in _PLAIN_ANSWERS for value in values)
        if is_plain or column.heading.part or self._precedes_a_follow_up(column):
            return Verdict(QUESTION)
        if values <= _STATES:
            return Verdict(IGNORE, "the state of the response")
        is_count = column.is_rising or column.counts == {"1": 1}
        if is_count and (column.at == 0 or wording.asks_for_contact(column.header)):
            return Verdict(IGNORE, "the rows' numbers")
        if self._may_be_a_surname(column):
            doubt = doubt_about(column, "differs in rows with the same name", QUESTION, IGNORE)
            assert self._plan.person
            joined = Naming((*self._plan.person.columns, column)).as_answer()
            return doubt._replace(
                answers=[joined._replace(label="part of the name"), *doubt.answers]
            )
        is_apart = self._is_apart_from_the_questions(column)
        if column.is_constant:
            if is_apart:
                return Verdict(IGNORE, f"always {quoted(column.examples[0])}")
            roles = (IGNORE, QUESTION) if self._sentences else (QUESTION, IGNORE)
            return doubt_about(column, "is the same in every row", *roles)
        is_no_scale = column.has_large_numbers or (column.is_rising and "1" in column.counts)
        if is_apart or (self._sentences and is_no_scale):
            return doubt_about(column, "may be the survey tool's own", IGNORE, QUESTION)
        return Verdict(QUESTION)

    def _precedes_a_follow_up(self, column: Column) -> bool:
        after = self._columns[column.at + 1 : column.at + 2]
        return bool(after) and wording.is_follow_up(after[0].header)

    def _is_apart_from_the_questions(self, column: Column) -> bool:
        """Whether a column of the tool's own lies between it and all the questions."""
        if not self._sentences or self._sentences[0] < column.at < self._sentences[-1]:
            return False
        nearest = self._sentences[0 if column.at < self._sentences[0] else -1]
        return bisect(self._tools_own, column.at) != bisect(self._tools_own, nearest)

    def _repeats_the_person(self, column: Column) -> bool:
        """Whether it holds the names of those who answered, whom another column names already."""
        if not (column.is_mostly_different and column.holds_names(fewest_words=1)):
            return False
        neighbours = self._columns[max(column.at - 1, 0) : column.at + 2]
        is_label = not wording.is_sentence(column.header)
        if is_label and column.holds_names() and any(n.shape is Shape.EMAIL for n in neighbours):
            return True
        firsts = ((row, fold(text.split()[0])) for row, text in column.texts.items())
        own = sum(
            len(first) > 2 and self._names.get(row, "").startswith(first) for row, first in firsts
        )
        return own > max(1, 0.8 * len(column.texts))

    def _may_be_a_surname(self, column: Column) -> bool:
        if self._named_by.isdisjoint((column.at - 1, column.at + 1)):
            return False
        pairs = {(name, column.texts.get(row)) for row, name in self._names.items()}
        return column.holds_names(fewest_words=1) and len(pairs) > len(set(self._names.values()))
