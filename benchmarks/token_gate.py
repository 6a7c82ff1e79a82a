"""The token gate's misses, false alarms and speed, beside those of maintained rule sets.

    python -m benchmarks.token_gate [--hermes-venv .venv-hermes] [--detect-secrets-venv DIR]
                                    [--gitleaks-rules FILE] [--seed 2] [--code DIR]

To tune the gate, give another seed and other code. The defaults are for reporting.
"""

import argparse
import sysconfig
import time
from collections.abc import Mapping
from pathlib import Path
from random import Random

from benchmarks import made_up_keys as keys
from benchmarks import secret_scanners as scanners
from benchmarks.secret_scanners import Scanner

EACH = 100
MEGABYTE = 1_000_000
# Each repeats the beginning of something that a pattern looks for.
AWKWARD = (
    "a",
    "sk-",
    "eyJ",
    "token=",
    "pwd=a1",
    "key ",
    "://a:",
    "Bearer ",
    "-----BEGIN A PRIVATE KEY-----",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hermes-venv", type=Path, default=Path(".venv-hermes"))
    parser.add_argument("--detect-secrets-venv", type=Path)
    parser.add_argument("--gitleaks-rules", type=Path)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--code", type=Path, default=Path(sysconfig.get_path("stdlib")))
    options = parser.parse_args()

    rivals = {"The gate": scanners.gate, **scanners.of_hermes(options.hermes_venv)}
    if options.detect_secrets_venv:
        rivals["detect-secrets"] = scanners.of_detect_secrets(options.detect_secrets_venv)
    if options.gitleaks_rules:
        rivals["gitleaks"] = scanners.of_gitleaks(options.gitleaks_rules)
    random = Random(options.seed)
    report_misses("Common kinds", keys.COMMON, rivals, random)
    report_misses("Kinds with no pattern of ours", keys.OTHERS, rivals, random)
    report_harmless(rivals, random)
    report_code(options.code, rivals)
    report_awkward()


def report_misses(
    title: str, shapes: Mapping[str, str], rivals: Mapping[str, Scanner], random: Random
) -> None:
    drawn = [(kind, keys.drawn(shapes[kind], random)) for kind in shapes for _ in range(EACH)]
    cases = [(kind, where, key) for kind, key in drawn for where in keys.SURROUNDINGS]
    texts = [keys.placed(key, keys.SURROUNDINGS[where]) for _, where, key in cases]
    caught = [scan(texts) for scan in rivals.values()]
    heading(f"{title}: missed", rivals)
    for label in (*shapes, *keys.SURROUNDINGS, "all"):
        among = [n for n, (kind, where, _) in enumerate(cases) if label in (kind, where, "all")]
        row(f"{label} ({len(among)})", *(sum(not one[n] for n in among) for one in caught))


def report_harmless(rivals: Mapping[str, Scanner], random: Random) -> None:
    heading("False alarms", rivals)
    for kind, shape in keys.HARMLESS.items():
        places = keys.HARMLESS_SURROUNDINGS * EACH
        texts = [keys.placed(keys.drawn(shape, random), place) for place in places]
        row(f"{kind} ({len(texts)})", *(sum(scan(texts)) for scan in rivals.values()))


def report_code(folder: Path, rivals: Mapping[str, Scanner]) -> None:
    names = sorted(path.relative_to(folder) for path in folder.rglob("*.py"))
    names = [name for name in names if "site-packages" not in name.parts]
    texts = [(folder / name).read_text("utf-8", "replace") for name in names]
    size = sum(map(len, texts)) / MEGABYTE
    flagged, speeds = [], []
    for scan in rivals.values():
        started = time.process_time()
        flagged.append([str(name) for name, hit in zip(names, scan(texts), strict=True) if hit])
        speeds.append(f"{size / (time.process_time() - started):.1f}")
    row(f"files ({len(names)})", *(f"{len(one)} ({len(one) / len(names):.2%})" for one in flagged))
    row(f"MB a processor second ({size:.0f} MB)", *speeds)
    print("\nThe gate blocks:", ", ".join(flagged[0]))


def report_awkward() -> None:
    seconds = {}
    for piece in AWKWARD:
        started = time.process_time()
        scanners.gate([piece * (MEGABYTE // len(piece))])
        seconds[piece] = time.process_time() - started
    piece = max(seconds, key=seconds.__getitem__)
    print(f"Its slowest awkward megabyte, {piece!r} over and over, takes {seconds[piece]:.1f} s.")


def heading(title: str, rivals: Mapping[str, Scanner]) -> None:
    print()
    row(title, *rivals)
    row(*["---"] * (len(rivals) + 1))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
