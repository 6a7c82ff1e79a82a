"""Rebuilds the forecasts' guess of a statement's appeal: `python -m training.build_appeal`.

A line of `appeal/` is three percentages, of those who agree, disagree and pass, and the statement.
"""

from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge

from sync_hermes.core.language.embedder import Embedder
from sync_hermes.people.forecasts.model import appeal

PENALTY = 3.0


def main() -> None:
    lines = [
        line.split(" ", 3)
        for path in sorted((Path(__file__).parent / "appeal").glob("*.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
        if line and not line.startswith("#")
    ]
    shares = np.array([line[:3] for line in lines], float) / 100
    meanings = Embedder().embed([line[3] for line in lines])
    model = Ridge(PENALTY).fit(meanings, shares - shares.mean(axis=0))
    path = Path(appeal.__file__).with_name(appeal.FILE_NAME)
    np.save(path, np.vstack([model.coef_.T, model.intercept_]).astype(np.float32))
    print(f"Wrote {path} from {len(lines):,} statements")


if __name__ == "__main__":
    main()
