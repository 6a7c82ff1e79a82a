"""Wording that rules a stance out, whatever the text is about.

An embedding puts "keep it secret" beside "publish it", and a fact beside an opinion on it.
"""

import re

from sync_hermes.signals.text.words import plain

_OPPOSED = re.compile(
    r"""\b(?:not|cannot|dont|never|without)\b | n't\b
      | ^(?:no(?!\ one)|skip|ignore|break|cancel|scrap|drop|deny|reject|stop|end|abolish|remove
           |bypass|waive|oppose|restrict|spend(?!\ less))\b
      | (?<!too\ )(?<!less\ )(?<!least\ )\b
        (?:secret(?:ly)?|confidential|hid(?:e|den)|withhold|conceal|risk(?:y|ier|iest)|high-risk
          |(?:take|accept)\ the\ risk|gamble|forced?|mandatory|compulsory|expensive|pric(?:y|ier)
          |costl(?:y|ier)|short-term|unequal(?:ly)?|more\ than\ (?:others|the\ rest))\b""",
    re.IGNORECASE | re.VERBOSE,
)
_OPINION = re.compile(
    r"\b(?:should|must|ought|needs?|ha(?:ve|s) to|deserves?|right to|important|matters?|priority"
    r"|too|unfair|unjust|wrong|would|prefer|want|let)\b|'d\b",
    re.IGNORECASE,
)
# The main verb of a statement of fact. One after "until" or "what" belongs to an option.
_STATEMENT = re.compile(
    r"^(?:I|my)\b|^(?:(?!\b(?:until|what|that|who|if|so|where)\b).)*"
    r"\b(?:is|are|was|were|will|has|could)\b",
    re.IGNORECASE,
)


def may_take_stance(text: str) -> bool:
    """Whether it proposes or judges something, and does not oppose what it names."""
    text = plain(text)
    if _OPPOSED.search(text):
        return False
    return _OPINION.search(text) is not None or _STATEMENT.search(text) is None
