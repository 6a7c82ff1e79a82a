"""Short made-up meetings, and the rule by which findings in them are scored."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from sync_hermes.teams.decisions.models import Utterance
from training.decisions.ami import Lines, Meeting, Score

# Used to tune the rules for short meetings.
TUNING = Path(__file__).with_name("tuning_meetings.txt")


def read_made_up(path: Path) -> list[Meeting]:
    meetings = []
    for block in path.read_text(encoding="utf-8").split("\n## ")[1:]:
        title, *rows = block.strip().splitlines()
        utterances, decisions = [], defaultdict(list)
        for line, row in enumerate(rows, 1):
            label, _, turn = row.partition(" ") if row[0].isdigit() else ("", "", row)
            who, _, text = turn.partition(": ")
            utterances.append(Utterance(who, text, line))
            if label:
                decisions[label].append(line)
        meetings.append(Meeting(title, utterances, [*decisions.values()]))
    return meetings


def joined(meetings: Sequence[Meeting]) -> Meeting:
    """Joins meetings end to end, as one long meeting in clean speech."""
    whole = Meeting("joined", [], [])
    for each in meetings:
        before = len(whole.utterances)
        whole.utterances.extend(one._replace(line=before + one.line) for one in each.utterances)
        whole.decisions.extend([before + line for line in lines] for lines in each.decisions)
    return whole


def score_exactly(meetings: Sequence[Meeting], findings: Sequence[Sequence[Lines]]) -> Score:
    """Scores findings that start on a labelled line. Three lines away is another topic here."""
    matched = sum(
        any(lines[0] in gold for lines in found)
        for meeting, found in zip(meetings, findings, strict=True)
        for gold in meeting.decisions
    )
    return Score(matched, sum(map(len, findings)), sum(len(each.decisions) for each in meetings))
