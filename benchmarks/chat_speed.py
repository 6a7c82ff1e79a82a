"""Time and memory of `learn --reader offline` on a large export, against only parsing its JSON.

    python -m benchmarks.chat_speed [--megabytes 1000] [--own-share 0.1]

The export is made up, from the paragraphs in `training/chats`, each with a number that makes it
unique. One own message in fifty states a decision. So this measures speed, and not accuracy.
"""

import argparse
import json
import os
import random
import re
import resource
import tempfile
import time
import zipfile
from pathlib import Path

from benchmarks.serving import command
from sync_hermes.people.chats.readers.json_stream import items_in
from tests.support.chats import MARCH_14, alternating, chatgpt_chat

EXAMPLES = Path(__file__).parents[1] / "training" / "chats"
PARAGRAPHS_A_PAIR = 20  # In one message of the person's and the reply to it.


def paragraphs(kind: str) -> list[str]:
    texts = [path.read_text(encoding="utf-8") for path in sorted(EXAMPLES.glob(f"*-{kind}.txt"))]
    return re.sub(r"[][{}]", "", "".join(texts)).splitlines()


def write_export(path: Path, megabytes: int, own_share: float) -> None:
    draw, other, decided = random.Random(0), paragraphs("other"), paragraphs("decided")
    own = max(1, round(PARAGRAPHS_A_PAIR * own_share))

    def message(count: int, first: list[str]) -> str:
        lines = [draw.choice(first), *draw.choices(other, k=count - 1)]
        return "\n\n".join(f"{line} ({draw.randrange(10**6)})" for line in lines)

    packed = zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with packed, packed.open("conversations.json", "w", force_zip64=True) as file:
        size, at = file.write(b"["), MARCH_14
        while size < megabytes * 10**6:
            texts = []
            for _ in range(draw.randint(1, 10)):
                texts.append(message(own, decided if draw.random() < 0.02 else other))
                texts.append(message(PARAGRAPHS_A_PAIR - own, other))
            chat = json.dumps(chatgpt_chat(alternating(*texts), at := at + 60))
            size += file.write(f"{',' * (size > 1)}{chat}".encode())
        file.write(b"]")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1_000)
    parser.add_argument("--own-share", type=float, default=0.1, help="Of the text.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        write_export(path := Path(scratch, "export.zip"), given.megabytes, given.own_share)
        start = time.perf_counter()
        for _ in items_in(zipfile.Path(path, "conversations.json").open(encoding="utf-8")):
            pass
        floor = time.perf_counter() - start

        start = time.perf_counter()
        words = ("learn", path, "--person", "me", "--reader", "offline", "--json")
        report = json.loads(command(*words, SYNC_HOME=str(Path(scratch, "store"))))
        seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(
        f"{report['messages']:,} own messages, {report['filed']:,} drafts: {seconds:.1f} s and "
        f"{peak:.0f} MB on {os.cpu_count()} cores. That is {seconds / floor:.1f} times the "
        f"{floor:.1f} s of unpacking and parsing."
    )


if __name__ == "__main__":
    main()
