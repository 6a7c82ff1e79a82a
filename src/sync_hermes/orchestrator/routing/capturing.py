"""What a request hands in to be captured."""

from sync_hermes.orchestrator.routing import instructions, wording
from sync_hermes.orchestrator.routing.drafts import Draft
from sync_hermes.orchestrator.routing.pasted import CAPTURE_VERBS, MEETING, Message
from sync_hermes.orchestrator.routing.periods import period_in
from sync_hermes.orchestrator.routing.routes import CAPTURE, Args, Reach
from sync_hermes.orchestrator.routing.wording import pattern

_LINK = pattern(
    r"(?<![\w./@=-])(?:https?://)?(?:www\.)?fathom\.video/(?:calls/\d+|share(?:/[\w-]+)+)"
)
_ANY_LINK = pattern(r"https?://\S+|\bfathom\.video/\S+")
_TITLE = pattern(r"\b(?:titled?|called|named|call it):? [\"“']([^\"”']{1,200})[\"”']")
# "Pull up" only shows, and "process" or "add" may be of anything.
_ORDER = (
    rf"(?:(?:run (?:a )?)?capture|captrue|ingest"
    rf"|{CAPTURE_VERBS}(?! up\b)(?=(?: \S+){{0,6}} (?:{MEETING}|link)\b"
    r"|(?: (?:this|these|it|them|the following)(?: one)?)?(?:\W*$| for the team)"
    r"| what(?:ever)? (?:\w+ ){1,2}(?:decided|agreed)))"
)
_REFUSED = pattern(r"\b(?:not|nothing|none|no)\b|n't\b")


def links_in(request: str) -> list[str]:
    return list(dict.fromkeys(_LINK.findall(request)))


def without_links(request: str) -> str:
    """A link's letters mean nothing, and its `?` asks nothing."""
    return _ANY_LINK.sub("link", request)


def source_of(message: Message) -> Args:
    if message.is_transcript and message.pasted:
        return {"transcript": message.pasted}
    is_link_alone = _ANY_LINK.fullmatch(message.pasted)
    links = links_in(message.pasted if is_link_alone else message.request)
    return {"url": links[0]} if len(links) == 1 else {}


def is_capturing(request: str) -> bool:
    return instructions.instructs(_ORDER, _plain(request))


def draft(message: Message, reach: Reach) -> Draft:
    text = _plain(message.request)
    args = {} if reach.has_file else source_of(message)
    if (title := _TITLE.search(message.request)) and title[1].strip():
        args["title"] = title[1]
    period = period_in(text, reach.today)
    if period and period.since and period.since == period.until:
        args["held_on"] = period.since.isoformat()
    # Where no transcript was pasted, what follows the request is still the caller speaking.
    aside = "" if "transcript" in args else wording.plain(message.pasted[:1_000])
    is_doubtful = any(
        instructions.is_doubtful(one) or _REFUSED.search(one) for one in (text, aside)
    )
    return Draft(CAPTURE, args, is_told=is_capturing(message.request) and not is_doubtful)


def _plain(request: str) -> str:
    return wording.plain(without_links(_TITLE.sub("", request)))
