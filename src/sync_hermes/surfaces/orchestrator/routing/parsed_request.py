"""Classifies one request as a write, a read, several reads, or off topic."""

from dataclasses import replace

from sync_hermes.core.text import shorten
from sync_hermes.surfaces.orchestrator.routing import (
    captures,
    instructions,
    names,
    outcome_tags,
    phrasing,
    reads,
    routes,
    skill_calls,
    subjects,
)
from sync_hermes.surfaces.orchestrator.routing.classifier import (
    OFF_TOPIC,
    OPEN,
    Classifier,
    Scores,
    ranked,
)
from sync_hermes.surfaces.orchestrator.routing.pasted import HEAD, Message
from sync_hermes.surfaces.orchestrator.routing.routes import (
    OffTopic,
    Open,
    Reach,
    Route,
    Routed,
    Unsure,
)
from sync_hermes.surfaces.orchestrator.routing.skill_calls import SkillCall

_LEAST_SCORE = 0.2
_LEAST_LEAD = 0.015
_LEAST_LEAD_BY_WORDS = 0.15
_SURE_DESPITE_MEETING = 0.55
_OVERVIEW = (routes.FAULT_LINES, routes.VOICE, routes.HISTORY)
_CAPTURE = phrasing.pattern(r"(?:capt\w+|save|log|extract) .*\b(?:decisions|meeting|transcript)\b")
_REFERS_BACK = phrasing.pattern(r"\b(?:about|on) (?:it|this|that)(?: before)?\W*$")
_SAYS_TEAM = phrasing.pattern(r"(?:team:|(?:it's|it is|this is) for\b).*")


_MOST_CLAUSES = 8
_SURE = 0.5
_SURE_IF_ANNOUNCED = 0.33
_JOINT = phrasing.pattern(
    r"(?:[,:]|(?:^| )(?:and|n|plus|also|then|separately|(?<!just )as well as|along with"
    r"|together with|&|\+|/|\(?[\dab]\))"
    r"(?=[ ,]))+ "
)
_ANNOUNCES = phrasing.pattern(
    r"\b(?:also|plus|separately|second(?:ly)?,|as well|in addition|additionally|at it|then"
    r"|(?:two|three|2|3) (?:\w+ )?(?:things|requests|questions|items|qs)|along with|together with"
    r"|both)\b|[+&]"
)
# A clause such as "and how did it go?" continues the one before, and is no new request.
_CONTINUES = phrasing.pattern(
    r"(?:how|why|when|whether|who)(?: \w+){0,2} (?:it|that(?! team)|they|those|each)\b|those\b"
)


class ParsedRequest:
    def __init__(self, message: Message, reach: Reach) -> None:
        self._reach = reach
        self._original = message.request
        named, self._words = names.teams_in(message.request, reach.teams)
        self._message = message._replace(request=self._words)
        self._is_named = bool(named)
        teams = named or reach.teams
        self._team = teams[0] if len(teams) == 1 else None

    def route(self, classifier: Classifier) -> Route:
        message, reach = self._message, self._reach
        has_meeting = message.is_transcript or reach.has_file or captures.links_in(self._words)
        if outcome_tags.is_tagging(self._words):
            return self._tag()
        if captures.is_capturing(self._words) and (has_meeting or _CAPTURE.match(self._words)):
            return self._capture()
        whole = phrasing.normalize(captures.without_links(self._words))
        text = instructions.without_forbidden(whole)
        if not phrasing.sentences(text):
            return self._capture() if has_meeting and text == whole else OffTopic()
        scores = classifier.scores(text)
        best = ranked(scores)[0]
        if best in routes.WRITES and text != whole:
            return OffTopic()
        is_read = best in routes.READS and scores[best] >= _SURE_DESPITE_MEETING
        if has_meeting and not is_read and text == whole:
            return self._capture()
        if len(parts := parts_of(text, classifier)) > 1:
            return self._open(parts)
        if best in routes.WRITES:
            if instructions.is_question(text) and not captures.is_capturing(self._words):
                return self.read(routes.HISTORY)
            return self._tag() if best == routes.TAG else self._capture()
        least_lead = _LEAST_LEAD if classifier.knows_meaning else _LEAST_LEAD_BY_WORDS
        return self._single(text, scores, least_lead)

    def read(self, skill: str) -> Routed | Unsure:
        call = self._reading(skill, self._words)
        if skill == routes.RELEVANT_VOICES and self._message.pasted:
            call = call.given(question=call.args.get("question") or self._pasted_head())
        return skill_calls.complete_or_ask(call, self._reach)

    def _single(self, text: str, scores: Scores, least_lead: float) -> Route:
        best, second, *_ = ranked(scores)
        if best == OFF_TOPIC or scores[best] < _LEAST_SCORE:
            return OffTopic()
        if best == OPEN:
            subject = subjects.subject_of(text)
            about = f"Anything about {subject}?" if subject else ""
            return self._open({one: about if one == routes.HISTORY else "" for one in _OVERVIEW})
        if second in routes.READS and scores[best] - scores[second] < least_lead:
            return skill_calls.which_skill([best, second], self._original, self._team)
        return self.read(best)

    def _open(self, clauses: dict[str, str]) -> Open | Unsure:
        if not self._team and any(map(skill_calls.needs_team, clauses)):
            return skill_calls.which_team(self._original, self._reach)
        # "What did we decide about pricing, and who should weigh in?" names its subject once.
        shared = next(filter(None, map(subjects.subject_of, clauses.values())), "")
        parts = []
        for skill, clause in clauses.items():
            call = self._reading(skill, clause)
            if skill == routes.RELEVANT_VOICES and "question" not in call.args:
                call = call.given(question=shared or self._words)
            elif skill == routes.HISTORY and shared and _REFERS_BACK.search(clause):
                call = call.given(search=shared)
            parts.append(Routed(skill, call.args, call.remark))
        return Open(tuple(parts))

    def _reading(self, skill: str, words: str) -> SkillCall:
        read = reads.read(skill, words, self._reach)
        call = SkillCall(skill, read.args, read.remark, request=words)
        if not (self._team and skill_calls.needs_team(skill)):
            return call
        if not self._is_named and (other := names.possible_team(words)):
            remark = f'This is from the records of team {self._team}, not of a team "{other}".'
            call = replace(call, remark=f"{call.remark} {remark}".strip())
        return call.given(team=self._team)

    def _tag(self) -> Route:
        order, note = outcome_tags.cut(self._original)
        named, words = names.teams_in(order, self._reach.teams)
        teams = list(named or self._reach.teams)
        call = outcome_tags.parse(words, note)
        # A different team in the note never selects the team, but makes us ask for confirmation. So
        # does pasted text, which is not parsed and might retract the instruction.
        elsewhere = not named and names.teams_in(note, self._reach.teams)[0] not in ([], teams)
        if (elsewhere and len(teams) == 1) or self._message.pasted:
            call = replace(call, is_told=False)
        return skill_calls.complete_or_ask(
            call.given(team=teams[0]) if len(teams) == 1 else call, self._reach
        )

    def _capture(self) -> Route:
        call = captures.parse(self._message, self._reach)
        # The paste's first and last lines may be the caller's or a speaker's. If they name another
        # team, ask for confirmation.
        first = _SAYS_TEAM.match(self._message.pasted[:HEAD])
        for line in (first[0] if first else "", self._message.last_words):
            said = names.teams_in(line, self._reach.teams)[0]
            call = replace(call, is_told=call.is_told and said in ([], [self._team]))
        if not self._is_named and names.possible_team(self._words, is_write=True):
            call = replace(call, is_told=False)
        return skill_calls.complete_or_ask(
            call.given(team=self._team) if self._team else call, self._reach
        )

    def _pasted_head(self) -> str:
        return shorten(self._message.pasted[:HEAD], 1_000)


def parts_of(text: str, classifier: Classifier) -> dict[str, str]:
    """Returns each read skill that a clause clearly asks for, with the first such clause."""
    clauses = [
        clause
        for sentence in phrasing.asking_sentences(text)
        for clause in _JOINT.split(sentence)
        if phrasing.sentences(clause)
    ][:_MOST_CLAUSES]
    sure = _SURE_IF_ANNOUNCED if _ANNOUNCES.search(text) else _SURE
    parts: dict[str, str] = {}
    for clause in clauses if len(clauses) > 1 else ():
        scores = classifier.scores(clause)
        best = next(one for one in ranked(scores) if one not in routes.WRITES)
        continues = parts and _CONTINUES.match(clause) and best != routes.RELEVANT_VOICES
        if best in routes.READS and scores[best] >= sure and not continues:
            parts.setdefault(best, clause)
    return parts
