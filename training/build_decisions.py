"""Rebuilds the offline decision model: `python -m training.build_decisions`."""

import argparse
from pathlib import Path

from sync_hermes.core.language.embedder import Embedder
from sync_hermes.teams.decisions.offline import weights
from sync_hermes.teams.decisions.offline.segment import read_segment
from sync_hermes.teams.decisions.offline.sentences import split_sentences
from sync_hermes.teams.decisions.offline.spotting import spot_in_segment
from training.decisions.ami import DEFAULT_DATA, read_meetings, score
from training.decisions.fitting import FOLDS, fit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    meetings = read_meetings(parser.parse_args().data / "train")
    embedder = Embedder()
    read = [(each, read_segment(split_sentences(each.utterances), embedder)) for each in meetings]
    fitted, held_out = fit(read, embedder)
    path = Path(weights.__file__).with_name(weights.FILE_NAME)
    weights.save_weights(fitted, path)
    print(f"Wrote {path} from {len(meetings)} meetings")
    findings = (
        [each.lines for each in spot_in_segment(meeting.utterances, segment, without)]
        for (meeting, segment), without in zip(read, held_out, strict=True)
    )
    print(f"{FOLDS}-fold cross-validation by series: {score(meetings, findings)}")


if __name__ == "__main__":
    main()
