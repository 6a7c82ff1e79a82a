"""Patterns for phrases of deciding that the dialogue act model misses.

That model blanks most verbs, so it cannot tell "we will repaint" from "we will struggle". These
patterns accept any verb, except the few used to predict, report or run the meeting.
"""

import re

from sync_hermes.teams.decisions.offline.frames import spelled_out


def _form(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})(?!\w)")


_CLAUSE = r"(?:^|(?<=[,:;] )|(?<=\bso )|(?<=\bthen )|(?<=\bokay )|(?<=^and )|(?<=^alright ))"
_WE = r"we (?:\w+ly |all |also |just |now |therefore )?"
_NO_DEED = (
    r"(?!(?:not |just |all |also )?(?:be|see|know|need|want|have to|lose|miss|struggle|manage|find"
    r"|hear|get (?:to|there|back|started|going)|run out|probably|never|still|talk|discuss|think"
    r"|decide|revisit|come back|(?:start|begin) with|(?:move|go) (?:on|through|over)|wrap|catch up"
    r"|look|say|wait|(?:stop|leave it) t?here|take a (?:look|break)|have a look|the|a|my|our)\b)"
)
_NO_STATE = (
    r"(?!(?:be|see|gett|hav|los|runn|look|talk|discuss|think|wait|work|try|hop|struggl|miss|hear"
    r"|wonder|consider|expect|go|noth|someth)ing\b|moving on\b)"
)
_WHEN = (
    r"(?:now|today|tonight|tomorrow|next \w+|the \w+ of|\w+day|january|february|march|april|may"
    r"|june|july|august|september|october|november|december)"
)

# A match is a decision without further evidence.
COMMITS = _form(
    rf"{_CLAUSE}{_WE}(?:will|shall|are (?:not )?going to) {_NO_DEED}\w+",
    rf"{_CLAUSE}{_WE}are (?:not )?going (?:with|for|ahead)",
    rf"(?:^|(?<=[,.] ))(?:from|as of|starting|effective) {_WHEN}(?! to\b)",
    r"from now on|going forward|effective immediately|unanimous consent",
    r"(?:we (?:have |are )?(?:all )?|it (?:is|was) )(?:agreed|decided|resolved)(?:, then,)? "
    r"(?:not )?(?:to|that|on)",
    r"(?:the|our|my) (?:final )?(?:decision|plan) is(?! up to)",
    r"^(?:\w+, )?(?!(?:that|there|here|what|how|as|yes|and|but|i|it)\b)(?:[\w-]+ ){1,4}it is"
    r"(?=(?:,? then)?[.!]*$)",
)
# People also report in these forms, so a match needs a concluding word or a yes.
ARRANGES = _form(
    rf"{_CLAUSE}{_WE}are (?:not )?{_NO_STATE}\w+ing",
    r"we are doing|will be \w+ed|stays?|goes (?:to|ahead)",
)
PLAIN_PRESENT = _form(
    rf"{_CLAUSE}we {_NO_DEED}"
    r"(?!(?:are|were|have|had|will|would|could|should|can|might|may|do|did|\w+ed"
    r"|also|just|all|now|\w+ly|got|made|found|went|saw|took|came|thought|knew|lost|sold)\b)\w+"
)
PROPOSES = _form(
    rf"(?:let us|why do not we|(?:shall|should|can|could) we|we (?:should|could|ought to)"
    rf"|(?:how about|what if|i would say|i say) we) {_NO_DEED}\w+",
    r"i (?:would )?(?:propose|suggest|recommend)|my (?:proposal|suggestion|recommendation) is",
)
MOVES = _form(r"i (?:would like to )?(?:move|make a motion) (?:that|to|we)")
CARRIES = _form(r"carried|carries|passes|passed|adopted|ayes have it|so ordered")
FALLS = _form(r"fails|failed|dies|defeated|is lost|withdrawn?|tabled|(?:noes|nays) have it")

CONCLUDES = _form(
    r"^(?:okay|alright|all right|right|so|then|good|fine|very well|in that case|agreed)",
    r"then(?=[.!]*$)",
)
RATIFIES = _form(
    r"^(?:\w+,? )?(?:(?:that|it) is (?:my |our |the )?(?:settled|decided|final|decision|agreed)"
    r"|final answer|decision made)"
)
# Marks a choice as someone else's, or as hypothetical.
DISOWNS = _form(
    r"^(?:\w+, )?(?:if|unless|suppose|when|whether)|maybe|perhaps|probably|might|i expect",
    r"(?:decided|agreed|chose|went) .*(?:last (?:year|month|time)|ago)|says? that|according to",
)
YES = _form(
    r"^(?:yes|yeah|yep|aye|sure|agreed|absolutely|definitely|good idea|sounds (?:good|right))",
    r"no objections?|my support|i support|i like (?:that|it)|(?:seems|is) sensible",
)
NO = _form(r"^(?:\w+ )?(?:no(?! (?:objection|problem))|nope|nah)(?=[,.!]|$)|^nah|^not|bad idea")


def written_out(text: str) -> str:
    """Lowercases text and expands contractions, so one pattern fits formal and casual speech."""
    # In "going to Paris", only the capital shows that a place follows and not a verb.
    text = re.sub(r"going to (?=[A-Z][a-z])", "going off to ", text)
    return re.sub(
        r"\w+(?:'\w+)?",
        lambda word: " ".join(spelled_out(word[0])),
        text.lower().replace("’", "'"),
    )
