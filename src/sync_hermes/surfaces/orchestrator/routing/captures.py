"""Parses a request to capture a meeting: its transcript or link, its title and its date."""

from sync_hermes.surfaces.orchestrator.routing import instructions, phrasing
from sync_hermes.surfaces.orchestrator.routing.pasted import (
    CAPTURE_VERBS,
    DECISIONS,
    MEETING,
    RECORDING_VERBS,
    Message,
)
from sync_hermes.surfaces.orchestrator.routing.periods import period_in
from sync_hermes.surfaces.orchestrator.routing.phrasing import pattern
from sync_hermes.surfaces.orchestrator.routing.routes import CAPTURE, Args, Reach
from sync_hermes.surfaces.orchestrator.routing.skill_calls import SkillCall

_LINK = pattern(
    r"(?<![\w./@=-])(?:https?://)?(?:www\.)?fathom\.video/(?:calls/\d+|share(?:/[\w-]+)+)"
)
_ANY_LINK = pattern(r"(?:https?://|\bfathom\.video/)\S*[^\s.,;:!?)]")
_TITLE = pattern(r"\b(?:titled?|called|named|call it):? [\"“']([^\"”']{1,200})[\"”']")
_DECIDED = (
    r"(?:what(?:ever)?|anything|everything) (?:\S+ ){0,4}"
    r"(?:decided|agreed|settled|concluded|resolved|committed|landed)"
)
_THIS = r"(?:this|these|it|that|them|'?em|both|all|(?:the )?(?:following|above|below))(?: one)?"
_LOG = r"(?:the|our|my|\w+'s) (?:\S+ ){0,2}(?:log|records?|history|books|system|register)\b"
# Phrases that are no request to capture: "pull up", "record of the call", "file a bug".
_NOT_CAPTURE = (
    r"(?! (?:up(?! what)|me|of|from|review|in mind|that \w+ (?:is|was|will)|an? (?!record|note"
    r"|decis))\b)"
)
_ORDER = (
    r"(?:run (?:a )?)?(?:capture?|ingest)"
    rf"|{RECORDING_VERBS}{_NOT_CAPTURE}(?=(?: \S+){{0,6}} (?:{MEETING}|link)\b"
    rf"|(?: {_THIS})?(?:\W*$"
    rf"|[,.:;]| (?:for|under|to|in) (?:the team|me|us|log)))"
    rf"|{CAPTURE_VERBS}{_NOT_CAPTURE}(?=(?: out"
    rf"| down| up)? (?:{_DECIDED}|(?:\w+ ){{0,2}}{DECISIONS}\b)"
    rf"|(?: {_THIS})?(?: {MEETING})? down\b)|(?:{CAPTURE_VERBS}|get|stick|pop|turn|take"
    rf"|feed){_NOT_CAPTURE}"
    rf"(?=(?: \S+){{0,9}} (?:(?:in|into|to|on|onto) {_LOG}|on (?:record|file)\b))"
    rf"|(?:take down|mine \S+ for) (?:the )?{DECISIONS}|{MEETING} to (?:log|capture|ingest|record)"
    rf"|keep a record|make (?:a (?:record|note)|(?:this|it) official)|update {_LOG}"
    rf"|(?:this is |one )?for {_LOG}(?=\W*(?:link\W*)?$)|(?:I(?:'m| am) )?submitting"
)
_REFUSED = pattern(r"\b(?:not|nothing|none|no)\b|n't\b")
_OTHER_THING = pattern(
    r"\b(?:summary|recap|e-?mails?|attendance|attendees|hours|names|audio|video|quotes|numbers)\b"
    rf"|\b(?:out of|from|off) {_LOG}"
)


def links_in(request: str) -> list[str]:
    return list(dict.fromkeys(_LINK.findall(request)))


def without_links(request: str) -> str:
    """Replaces each URL with "link", so that its letters and `?` are not read as words."""
    return _ANY_LINK.sub("link", request)


def source_of(message: Message) -> Args:
    if message.is_transcript and message.pasted:
        return {"transcript": message.pasted}
    is_link_alone = _ANY_LINK.fullmatch(message.pasted)
    links = links_in(message.pasted if is_link_alone else message.request)
    return {"url": links[0]} if len(links) == 1 else {}


def is_capturing(request: str) -> bool:
    return bool(instructions.find(_ORDER, _normalized(request)))


def parse(message: Message, reach: Reach) -> SkillCall:
    text = _normalized(message.request)
    args = {} if reach.has_file else source_of(message)
    if (title := _TITLE.search(message.request)) and title[1].strip():
        args["title"] = title[1]
    period = period_in(text, reach.today)
    if period and period.since and period.since == period.until:
        args["held_on"] = period.since.isoformat()
    # If no transcript was pasted, the text after the request is still the caller's own.
    aside = "" if "transcript" in args else phrasing.normalize(message.pasted[:1_000])
    order = instructions.find(_ORDER, text)
    is_told = (
        order is not None
        and order.is_firm
        and not _OTHER_THING.search(order.sentence)
        and not _REFUSED.search(f"{order.sentence} {order.after} {aside}")
        and not instructions.retracts(f"{aside} {phrasing.normalize(message.last_words)}")
    )
    return SkillCall(CAPTURE, args, is_told=is_told)


def _normalized(request: str) -> str:
    return phrasing.normalize(without_links(_TITLE.sub("", request)))
