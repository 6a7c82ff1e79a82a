"""How well decisions are found offline: `python -m benchmarks.decisions`."""

import argparse
import resource
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from sync_hermes.core.language.embedder import Embedder
from sync_hermes.teams.decisions.extraction.routes import extract
from sync_hermes.teams.decisions.models import Utterance
from training.decisions.ami import DEFAULT_DATA, Lines, Meeting, read_meetings, score
from training.decisions.made_up import joined, read_made_up, score_exactly

THREE_HOURS = 180 * 200  # Words, at a brisk pace.
MADE_UP = Path(__file__).with_name("made_up_meetings.txt")


def find(utterances: Sequence[Utterance], embedder: Embedder) -> list[Lines]:
    """The whole route, verifier included."""
    return [tuple(each.lines) for each in extract(utterances, embedder)[0]]


def long_meeting(meetings: Sequence[Meeting], embedder: Embedder) -> None:
    utterances: list[Utterance] = []
    words = 0
    for each in (each for meeting in meetings for each in meeting.utterances):
        if words < THREE_HOURS:
            utterances.append(each._replace(line=len(utterances) + 1))
            words += len(each.text.split())
    start = time.perf_counter()
    found = find(utterances, embedder)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    thirds = [(lines[0] - 1) * 3 // len(utterances) for lines in found]
    print(f"Three hours ({words:,} words): {seconds:.0f} s, {megabytes:.0f} MB at the peak")
    print("  Found in each third:", *(thirds.count(third) for third in range(3)))


def short_meetings(embedder: Embedder) -> None:
    meetings = read_made_up(MADE_UP)
    for name, some in (("Short meetings", meetings), ("The same as one", [joined(meetings)])):
        findings = [find(each.utterances, embedder) for each in some]
        print(f"{name} (made up, model-labelled): {score_exactly(some, findings)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    meetings = read_meetings(parser.parse_args().data / "dev")
    embedder = Embedder()
    long_meeting(meetings, embedder)
    print(f"AMI dev: {score(meetings, (find(each.utterances, embedder) for each in meetings))}")
    print("  Reference F1: TF-IDF logistic regression 0.24 on dev. On the test part: random")
    print("  lines 0.07, cue phrases 0.16, that regression 0.21, and its six best 0.25.")
    short_meetings(embedder)


if __name__ == "__main__":
    main()
