"""A read with precedents against mem0's search of the same 200 items, and at 5,000 choices.

    python -m benchmarks.precedent_speed --mem0-python PATH [--database-url postgresql://...]

PATH is the Python of an environment with `mem0ai`, `sentence-transformers` and `onnxruntime`. The
choices are ValueEval's training arguments, and the messages are made from its other conclusions.
"""

import argparse
import csv
import json
import os
import statistics
import subprocess
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.peers import PIPES, ROUNDS, report
from benchmarks.serving import command, serving
from sync_hermes.api.operation import PREFIX
from sync_hermes.core.language.model_files import find_model

SIZES = {"few": 200, "many": 5_000}


def arguments_in(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def median_read(url: str, key: str, messages: list[str], *, whole_profile: bool = False) -> float:
    """Returns the median time of a read, in milliseconds."""
    connection, times, found = HTTPConnection(url.removeprefix("http://")), [], 0
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    for asked in ({"situation": message} for message in messages):
        started = time.perf_counter()
        if whole_profile:
            connection.request("GET", f"{PREFIX}/profile?{urlencode(asked)}", headers=headers)
        else:
            connection.request("POST", f"{PREFIX}/precedents", json.dumps(asked).encode(), headers)
        found += bool(json.loads(connection.getresponse().read())["precedents"])
        times.append(time.perf_counter() - started)
    assert found > len(messages) / 2
    return statistics.median(times) * 1000


def prepare(folder: Path, data: Path) -> tuple[dict[str, str], list[str]]:
    """Imports the choices. Returns each person's key, and the messages to search with."""
    rows = [
        {"scenario": str(n), "question": it["Conclusion"], "choice": it["Stance"]}
        | {"rationale": it["Premise"]}
        for n, it in enumerate(arguments_in(data / "values/arguments-training.tsv"))
    ]
    chosen = {person: rows[:: len(rows) // size][:size] for person, size in SIZES.items()}
    for person, theirs in chosen.items():
        path = folder / f"{person}.json"
        path.write_text(json.dumps([{**row, "person": person} for row in theirs]))
        command("import", path, "--team", person)
        command("eval", "--team", person)  # So that no replay runs beside the reads.
    later = {it["Conclusion"] for it in arguments_in(data / "values/arguments-validation.tsv")}
    messages = [f"{claim}. Should I vote for that?" for claim in sorted(later)[:100]]
    model = find_model(None)
    job = {
        "items": [f"{it['question']}: {it['choice']}. {it['rationale']}" for it in chosen["few"]],
        "messages": messages,
        "model": [str(model.tokenizer), str(model.network)],
    }
    (folder / "job.json").write_text(json.dumps(job))
    return {person: command("key", "create", person) for person in SIZES}, messages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--database-url", default="")
    parser.add_argument("--mem0-python", required=True)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SYNC_HOME=folder, SYNC_URL="", SYNC_RATE_LIMIT="100000000")
        os.environ.update(SYNC_DATABASE_URL=options.database_url, SYNC_TENANT=Path(folder).name)
        keys, messages = prepare(Path(folder), options.data)
        peer = [options.mem0_python, Path(__file__).with_name("mem0_search.py"), folder]
        rounds = []
        with serving() as url, subprocess.Popen(peer, **PIPES) as mem0:
            for _ in range(ROUNDS):
                times = {}
                for embedder in ("own", "ours"):
                    print(embedder, file=mem0.stdin, flush=True)
                    times[embedder] = float(mem0.stdout.readline()) * 1000
                times |= {person: median_read(url, key, messages) for person, key in keys.items()}
                times["profile"] = median_read(url, keys["few"], messages, whole_profile=True)
                rounds.append(times)
    for what, ours, theirs in (
        ("Precedents of 200, against mem0", "few", "own"),
        ("The same, with mem0 given our embedder", "few", "ours"),
        ("The whole profile with them, against mem0", "profile", "own"),
        ("Precedents of 5,000, against those of 200", "many", "few"),
    ):
        report(f"{what}, in ms", [(times[ours], times[theirs]) for times in rounds])


if __name__ == "__main__":
    main()
