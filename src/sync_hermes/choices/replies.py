"""Options that mean the same whatever the question: yes, no, and neither."""

from enum import IntEnum

from sync_hermes.core.text import fold


class Reply(IntEnum):
    ASSENT = 0
    DISSENT = 1
    PASS = 2


_WORDS = {
    Reply.ASSENT: "agree, yes, for, approve, accept, support",
    Reply.DISSENT: "disagree, no, against, reject, decline, oppose",
    Reply.PASS: "pass, abstain, abstained, abstention, skip, skipped, unsure, not sure, undecided, "
    "pass/unsure, don't know, i don't know, no opinion, no preference, no answer, n/a, "
    "neutral, neither, enthaltung, weiß nicht, abstención, abstenção, astensione, astenuto, "
    "onthouding, blank, blanc, no sé, não sei, je ne sais pas, 棄權, 弃权, 略過, 棄権",
}
_REPLIES = {word: reply for reply, words in _WORDS.items() for word in words.split(", ")}


def reply_of(option: str) -> Reply | None:
    return _REPLIES.get(fold(option).replace("’", "'").replace(" / ", "/").rstrip("."))
