"""From utterances to the decisions in them."""

import re
from collections.abc import Sequence

from sync_hermes.core.progress import Progress, silent
from sync_hermes.decisions.models import Spotted, Utterance
from sync_hermes.decisions.offline.sentences import split_sentences, verbatim
from sync_hermes.decisions.offline.statement import tidy
from sync_hermes.decisions.offline.wording import read_wording
from sync_hermes.language.embedder import Embedder

_CUE = re.compile(r"\b(we will|let us) (go with|use|drop|move|keep)|we (have )?(decided|agreed)")


def spot_decisions(
    utterances: Sequence[Utterance], embedder: Embedder, progress: Progress = silent
) -> list[Spotted]:
    """In meeting order."""
    return [
        Spotted(
            tidy(each.text),
            verbatim(utterances, each, each),
            (utterances[each.pieces[0].utterance].line,),
            0.3,
        )
        for each in split_sentences(utterances)
        if _CUE.search(" ".join(read_wording(each.text).frame))
    ]
