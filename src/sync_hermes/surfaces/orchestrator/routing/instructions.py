"""Detects whether text tells the orchestrator to write, or only asks, wonders or forbids."""

from typing import NamedTuple

from sync_hermes.surfaces.orchestrator.routing import phrasing
from sync_hermes.surfaces.orchestrator.routing.phrasing import pattern

_CLAUSE_START = (
    r"(?:^|[.!;:,] | [-–—] |\b(?:and|so) |(?<=\blink) |\^ ?)(?:(?:also|now|just|then|so"
    r"|to(?<=^to)) )*"
)
_KEPT = (
    r"(?:captured|logged|(?:re-?)?tagged|recorded|marked|imported|extracted|ingested|stored|saved"
    r"|filed|minuted|preserved|processed|registered|entered|noted|documented|rated|labell?ed|kept"
    r"|graded|amended|added|updated|changed|set|put|ends? up(?= in)|written (?:down|up)"
    r"|pulled out)\b"
)
# Excludes words such as "were", which make a description: "the decisions that were tagged as bad".
_THING = (
    r"(?P<thing>(?:(?!(?:to|if|whether|were|been|no|not|nothing|none|never"
    r"|ones?)\b)[\w#'-]+ ){0,12}?)"
)
_PAST = r"(?<!was )(?<!is )(?<!are )(?<!we )(?<!you )(?<!already )(?<!I )"
# Ways to say "record it" without an imperative.
_INDIRECT = tuple(
    pattern(source)
    for source in (
        rf"(?:(?:\b(?:I|we|they|and)(?: \w+ly| now| also)?|^) ?(?:wants?|needs?)|(?:'d|\bwould)"
        rf"(?: now| also)? (?:like|love|appreciate)|\b(?:asks|asked|requests|requested) (?:that"
        rf"|for)|^(?:have|get|make sure|ensure)(?: that)?(?! me\b| we\b| you\b| I\b)) {_THING}"
        rf"(?:(?:to be|be|is|are|gets?) |{_PAST}){_KEPT}",
        rf"^(?:can|could) {_THING}be {_KEPT}",
        rf"(?:^|(?<=[,;] )){_THING}(?:should|must|needs? to|(?:is|are) to) be {_KEPT}",
        rf"\b(?:pass|forward|send|shar|submit|attach|past|here)\w*\b(?P<aside>.{{0,120}})"
        rf"\bso(?: that)? {_THING}(?:can be|may be|is|are|gets?) {_KEPT}",
        r"(?:^|\bto |\bI(?:'m| am)? )(?:pass|forward|send|shar|past|attach|here)\w*\b"
        r"(?P<aside>[^.?!]{1,80}) (?:for (?:capture|ingestion|logging|processing|recording|filing"
        r"|saving|safekeeping)|(?:for you to|to be) (?:log|captur|ingest|process|record"
        r"|file)\w*)\b",
    )
)
# Phrases that look like doubts but are not, such as "before we forget".
_HARMLESS = pattern(
    r"\b(?:before (?:we|I|it|they|anyone) (?:\w+ )?(?:forgets?|lost)|for (?:later|future)\b"
    r"|so (?:that )?(?:\w+ ){1,3}(?:n't |not |don't |doesn't |isn't |aren't )?(?:\w+ )?"
    r"(?:lost|lose|forg[eo]t\w*)|(?:do(?:n't| not)) forget to|if (?:there (?:are|is|were) )?any\b"
    r"|before (?:the )?end of|(?:so(?: that)?|as|since) no(?:body| one)\b|(?:and )?(?:let me know"
    r"|tell me|confirm) (?:when|once) (?:it is|it's|you are|you're)? ?(?:done|finished|complete)"
    r"|no (?:rush|hurry)|(?:revisit|review again|check again)\b[\w ]{0,20}|(?:could|did)(?: not"
    r"|n't) (?:attend|join)|(?:is|would) (?:that|this) (?:be )?(?:possible|ok|okay)\?)"
)
# Phrases that block a write wherever they appear.
_BLOCKS = pattern(
    r"\b(?:suppos(?:e|ing)|imagine|hypothetical\w*|pretend|wait(?!.and.see)|hold (?:off|on)"
    r"|never ?mind|scratch that|kidding|dry.run|preview|not (?:now|sure)|unsure|(?:an|for) example"
    r"|what if|only (?:when|after|if|once)|(?:if|when|after|once|until) (?:I|you) (?:\w+ )?(?:say"
    r"|confirm|approve|ask|tell|were)|I (?:disagree|object)|off the (?:record|books)|confidential"
    r"|private|between us|ignore th\w+|do(?:n't|nt| not) (?:do|bother|act))\b|\b(?:no|don't|dont"
    r"|not|not yet|stop|cancel(?: that| it)?)\W*$|\b(?:said|says|wrote|suggest\w*|told (?:me|us)"
    r"|means?|reads)[:,]"
)
# Phrases that block a write only in or after the instruction's sentence. Before it, they are
# background about the decision.
_CONDITION = pattern(
    r"\b(?:if|unless|maybe|perhaps|probably|possibly|assum\w+|provided|once|later|tomorrow"
    r"|next (?:week|month)|cancel|not (?:yet|really)|(?<!\bit )actually|I (?:think|guess)"
    r"|second thoughts?|(?:when|after) (?:I|you)|(?:but|however),? I)\b"
)
_DOUBT = pattern(
    r"\b(?:whether|might|should|until|example|do(?:n't|nt| not)|never|without|claims?|thinks"
    r"|(?:when|before) (?:I|we|you|it|the)|after (?:we|it)|nobody|no.?one|none|remind\w*)\b"
    r"|, (?:no|what|who|how|was|were|did|right)\b"
)
_DEFERS = pattern(r"\b(?:after the|as soon as|pending|subject to)\b")
_ELSEWHERE = pattern(
    r"\b(?:to|in|into|on|onto|as) (?:\S+ ){0,3}(?:calendar|agenda|slack|drive|dropbox|notion|jira"
    r"|e-?mail|wiki|slides?|deck|spreadsheet|pdf|folder|desktop|bookmarks?|invite|channel|blog"
    r"|newsletter|github)\b"
)
# "We review and tag them" describes a habit, and is no instruction.
_REPORTS = pattern(r"\b(?:I|we|they)\b[^,;:]* and $")
_QUESTION = pattern(
    r"(?:was|were|did|has|have (?:we|you|I)|had|is|are|which|what|whats|when|who|why|how|whether"
    r"|does|do (?:we|you|I)|show|list|tell me|remind me|walk me|look up)\b"
)
_FORBIDDEN = pattern(
    r"\b(?:do(?:n't|nt| not)(?! forget)|never|no need to|not to|rather not|(?:must|should)(?:n't"
    r"| not))(?: \w+){0,3}? (?:(?:tag|mark|record|log|capture|save|store|import|file|keep|write)\b"
    rf"|(?:be|it|this) {_KEPT})[^,.;:]*[,.;:]?"
)


class Instruction(NamedTuple):
    before: str
    sentence: str
    words: str  # The part of the sentence from the instruction's clause on.
    after: str

    @property
    def is_firm(self) -> bool:
        return not (
            _blocks(self.before)
            or retracts(f"{self.sentence} {self.after}")
            or _DOUBT.search(self.sentence)
            or _DEFERS.search(self.words)
            or _ELSEWHERE.search(self.sentence)
        )


def find(verbs: str, text: str) -> Instruction | None:
    """Returns the first sentence of a normalized text with a clause that starts with one of
    `verbs`.
    """
    form = pattern(rf"{_CLAUSE_START}(?:{verbs})\b")
    every = phrasing.sentences(_HARMLESS.sub("", text))
    for at, sentence in enumerate(every):
        said = _imperative(phrasing.without_preamble(sentence))
        order = form.search(said)
        if not order or _QUESTION.match(said):
            continue
        if said != sentence:  # "Could you ...?" is an instruction, not a question.
            said = said.replace("?", ".")
        elif _REPORTS.search(said[: order.start() + len("and ")]):
            continue
        before, after = " ".join(every[:at]), " ".join(every[at + 1 :])
        return Instruction(before, said, said[order.start() :], after)
    return None


def retracts(text: str) -> bool:
    """Whether words after an instruction retract it, add a condition or ask a real question."""
    every = phrasing.sentences(_HARMLESS.sub("", text))
    return _blocks(text) or any(
        _CONDITION.search(phrasing.without_preamble(one))
        or (one.endswith("?") and phrasing.without_preamble(one) == one)
        for one in every
    )


def is_question(text: str) -> bool:
    return any(_QUESTION.match(one) for one in phrasing.asking_sentences(text))


def without_forbidden(text: str) -> str:
    """Removes prohibitions such as "don't tag it", and returns the rest of the request."""
    return _FORBIDDEN.sub("", text).strip()


def _blocks(text: str) -> bool:
    return any(
        form.search(one) for one in phrasing.sentences(text) for form in (_BLOCKS, _FORBIDDEN)
    )


def _imperative(sentence: str) -> str:
    for form in _INDIRECT:
        if said := form.search(sentence):
            lead, parts = sentence[: said.start()].strip(), said.groupdict("")
            order = f"record {parts.get('thing', '').strip() or 'it'}{sentence[said.end() :]}"
            return ", ".join(filter(None, (lead, parts.get("aside", "").strip(), order)))
    return sentence
