"""How often the orchestrator's router finds the skill that a labelled question asks for.

    python -m benchmarks.routing [FILE] [--misses]

Each line is `{"text", "skill"}`, and may have `team` and the caller's `teams`. Asking back is a
miss, unless the skill was found and only a team, question, decision or transcript is missing.
"""

import argparse
import json
from collections import Counter
from datetime import date
from pathlib import Path

from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.settings import Settings
from sync_hermes.surfaces.orchestrator.routing import (
    OffTopic,
    Open,
    Reach,
    Route,
    Routed,
    Router,
    Unsure,
)
from sync_hermes.surfaces.orchestrator.routing.routes import WRITES

QUESTIONS = Path(__file__).with_name("routing_questions.jsonl")
TODAY = date(2026, 1, 15)
FAIR_TO_ASK = ("team", "question", "id", "transcript")


def label_of(route: Route) -> str:
    match route:
        case Routed():
            return route.skill
        case Unsure() if route.missing in FAIR_TO_ASK:
            return route.skill or "compound"
        case Unsure():
            return f"asked for {route.missing}"
        case Open():
            return "compound"
        case OffTopic():
            return "off_topic"
    return "task_status"


def team_of(route: Route) -> str | None:
    match route:
        case Routed():
            return route.args.get("team")
        case Open():
            return next(filter(None, map(team_of, route.parts)), None)
        case Unsure():
            return route.pending.get("draft", {}).get("args", {}).get("team")
    return None


def share(name: str, part: int, whole: int) -> None:
    print(f"{name:<26}{part:>4} of {whole:<4}{part / whole if whole else 0:>7.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", type=Path, default=QUESTIONS)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    lines = [json.loads(one) for one in options.file.read_text("utf-8").splitlines() if one.strip()]
    embedder = Embedder(Settings.from_environment().model_dir)
    embedder.embed(["Without the model, fail here and do not measure words alone."])
    router = Router(embedder)
    routed = [
        (line, router.route(line["text"], Reach("asker", line.get("teams", ["design"]), TODAY)))
        for line in lines
    ]

    asked = Counter(line["skill"] for line in lines)
    right = Counter(line["skill"] for line, route in routed if label_of(route) == line["skill"])
    share("Right skill", right.total(), len(lines))
    for skill in sorted(asked):
        share(f"  {skill}", right[skill], asked[skill])
    teams = [team_of(route) == line["team"] for line, route in routed if line.get("team")]
    share("Right team", sum(teams), len(teams))
    share("Asked back", sum(isinstance(route, Unsure) for _, route in routed), len(lines))
    unwanted = sum(
        isinstance(route, Routed) and route.skill in WRITES and route.skill != line["skill"]
        for line, route in routed
    )
    print(f"Writes not asked for      {unwanted:>4}")
    for line, route in routed if options.misses else ():
        if label_of(route) != line["skill"]:
            print(f"{line['skill']} -> {label_of(route)}: {line['text'][:200]!r}")
        elif line.get("team") and team_of(route) != line["team"]:
            print(f"team {line['team']} -> {team_of(route)}: {line['text'][:200]!r}")


if __name__ == "__main__":
    main()
