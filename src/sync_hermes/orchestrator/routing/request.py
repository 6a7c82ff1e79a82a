"""One request, weighed: a write, a read, several reads, or none of ours."""

from dataclasses import replace

from sync_hermes.core.text import shorten
from sync_hermes.orchestrator.routing import (
    capturing,
    drafts,
    instructions,
    names,
    reads,
    routes,
    subjects,
    tagging,
    wording,
)
from sync_hermes.orchestrator.routing.classifier import Classifier, Scores, ranked
from sync_hermes.orchestrator.routing.compounds import parts_of
from sync_hermes.orchestrator.routing.drafts import Draft
from sync_hermes.orchestrator.routing.examples import OFF_TOPIC, OPEN
from sync_hermes.orchestrator.routing.pasted import HEAD, Message
from sync_hermes.orchestrator.routing.routes import OffTopic, Open, Reach, Route, Routed, Unsure

_LEAST_SCORE = 0.2
_LEAST_LEAD = 0.015
_LEAST_LEAD_BY_WORDS = 0.15
_SURE_DESPITE_MEETING = 0.55
_OVERVIEW = (routes.FAULT_LINES, routes.VOICE, routes.HISTORY)
_CAPTURE = wording.pattern(r"(?:capt\w+|save|log|extract) .*\b(?:decisions|meeting|transcript)\b")
_REFERS_BACK = wording.pattern(r"\b(?:about|on) (?:it|this|that)(?: before)?\W*$")
_SAYS_TEAM = wording.pattern(r"(?:team:|(?:it's|it is|this is) for\b).*")


class Request:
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
        has_meeting = message.is_transcript or reach.has_file or capturing.links_in(self._words)
        if tagging.is_tagging(self._words):
            return self._tag()
        if capturing.is_capturing(self._words) and (has_meeting or _CAPTURE.match(self._words)):
            return self._capture()
        whole = wording.plain(capturing.without_links(self._words))
        text = instructions.without_forbidden(whole)
        if not wording.sentences(text):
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
            if instructions.is_question(text) and not capturing.is_capturing(self._words):
                return self.read(routes.HISTORY)
            return self._tag() if best == routes.TAG else self._capture()
        least_lead = _LEAST_LEAD if classifier.knows_meaning else _LEAST_LEAD_BY_WORDS
        return self._single(text, scores, least_lead)

    def read(self, skill: str) -> Routed | Unsure:
        draft = self._reading(skill, self._words)
        if skill == routes.RELEVANT_VOICES and self._message.pasted:
            draft = draft.given(question=draft.args.get("question") or self._pasted_head())
        return drafts.settle(draft, self._reach)

    def _single(self, text: str, scores: Scores, least_lead: float) -> Route:
        best, second, *_ = ranked(scores)
        if best == OFF_TOPIC or scores[best] < _LEAST_SCORE:
            return OffTopic()
        if best == OPEN:
            subject = subjects.subject_of(text)
            about = f"Anything about {subject}?" if subject else ""
            return self._open({one: about if one == routes.HISTORY else "" for one in _OVERVIEW})
        if second in routes.READS and scores[best] - scores[second] < least_lead:
            return drafts.which_skill([best, second], self._original, self._team)
        return self.read(best)

    def _open(self, clauses: dict[str, str]) -> Open | Unsure:
        if not self._team and any(map(drafts.needs_team, clauses)):
            return drafts.which_team(self._original, self._reach)
        # "What did we decide about pricing, and who should weigh in?" names its subject once.
        shared = next(filter(None, map(subjects.subject_of, clauses.values())), "")
        parts = []
        for skill, clause in clauses.items():
            draft = self._reading(skill, clause)
            if skill == routes.RELEVANT_VOICES and "question" not in draft.args:
                draft = draft.given(question=shared or self._words)
            elif skill == routes.HISTORY and shared and _REFERS_BACK.search(clause):
                draft = draft.given(search=shared)
            parts.append(Routed(skill, draft.args, draft.remark))
        return Open(tuple(parts))

    def _reading(self, skill: str, words: str) -> Draft:
        read = reads.read(skill, words, self._reach)
        draft = Draft(skill, read.args, read.remark, request=words)
        if not (self._team and drafts.needs_team(skill)):
            return draft
        if not self._is_named and (other := names.possible_team(words)):
            remark = f'This is from the records of team {self._team}, not of a team "{other}".'
            draft = replace(draft, remark=f"{draft.remark} {remark}".strip())
        return draft.given(team=self._team)

    def _tag(self) -> Route:
        order, note = tagging.cut(self._original)
        named, words = names.teams_in(order, self._reach.teams)
        teams = list(named or self._reach.teams)
        draft = tagging.draft(words, note)
        # A team in the note raises doubt but chooses nothing. Unread text might take it all back.
        elsewhere = not named and names.teams_in(note, self._reach.teams)[0] not in ([], teams)
        if (elsewhere and len(teams) == 1) or self._message.pasted:
            draft = replace(draft, is_told=False)
        return drafts.settle(draft.given(team=teams[0]) if len(teams) == 1 else draft, self._reach)

    def _capture(self) -> Route:
        draft = capturing.draft(self._message, self._reach)
        # Its first and last lines may be the caller's or a speaker's. They raise doubt, no more.
        first = _SAYS_TEAM.match(self._message.pasted[:HEAD])
        for line in (first[0] if first else "", self._message.last_words):
            said = names.teams_in(line, self._reach.teams)[0]
            draft = replace(draft, is_told=draft.is_told and said in ([], [self._team]))
        if not self._is_named and names.possible_team(self._words, is_write=True):
            draft = replace(draft, is_told=False)
        return drafts.settle(draft.given(team=self._team) if self._team else draft, self._reach)

    def _pasted_head(self) -> str:
        return shorten(self._message.pasted[:HEAD], 1_000)
