"""How well `learn` finds the decisions in made-up chats, offline or with any model.

    python -m benchmarks.chat_decisions benchmarks/chats/held_out.txt [--model FOLDER] [--show]

Each person's chats become a ChatGPT export. A draft is right if it quotes a message that is
labelled `decided`, once. With `--model`, each task is written to `FOLDER/NAME.txt`. Any model
answers it in `NAME.json`. Run it again until no task waits, since a task shows earlier findings.
"""

import argparse
import json
import re
import tempfile
from collections import Counter, defaultdict
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.readings import ReadingTask
from sync_hermes.app.service import Service
from sync_hermes.core.errors import Unavailable
from sync_hermes.core.ids import digest_of_texts
from sync_hermes.core.language.embedder import Embedder
from sync_hermes.core.progress import silent
from sync_hermes.core.settings import Settings
from sync_hermes.people.chats import learning
from sync_hermes.people.chats.filing import Filing
from sync_hermes.people.chats.passages import pick_passages
from sync_hermes.people.chats.readers.history import History
from sync_hermes.standalone.plugin.own_model import messages_for
from tests.support.chats import chatgpt_chat, export_zip

Message = tuple[str, str]  # Its label, and its text.


def chats_by_person(path: Path) -> dict[str, list[tuple[float, list[Message]]]]:
    people = defaultdict(list)
    for block in re.split(r"^=== ", path.read_text(encoding="utf-8"), flags=re.M)[1:]:
        head, _, body = block.partition("\n")
        name, day = head.split()
        parts = re.split(r"^(person|assistant|decided|reversed): ", body, flags=re.M)[1:]
        at = datetime.fromisoformat(day).replace(hour=12, tzinfo=UTC).timestamp()
        people[name].append((at, list(zip(parts[::2], map(str.strip, parts[1::2]), strict=True))))
    return people


def answer_from(folder: Path, task: ReadingTask) -> str:
    prompt = "\n\n".join(one["content"] for one in messages_for(task.model_dump()))
    path = folder / f"{digest_of_texts(prompt)}.json"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".txt").write_text(prompt, encoding="utf-8")
        raise Unavailable(f"{path.with_suffix('.txt')} waits for its answer.")
    return path.read_text(encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chats", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--show", action="store_true", help="Print each draft and each miss.")
    given, counts, embedder = parser.parse_args(), Counter[str](), Embedder()
    with tempfile.TemporaryDirectory() as scratch, Service(Settings(Path(scratch))) as service:
        operator = service.as_operator()
        for name, chats in chats_by_person(given.chats).items():
            exported = [
                chatgpt_chat([(label != "assistant", text) for label, text in messages], at)
                for at, messages in chats
            ]
            path = export_zip(Path(scratch, "export.zip"), {"conversations.json": exported})
            operator.call(ADD_MEMBER, team="all", person=name)
            filing = Filing(operator, name, Path(scratch))
            picking = pick_passages(History(path, name).chats(silent), embedder, silent)
            if given.model:
                ask = partial(answer_from, given.model)
                outcome = learning.learn_with_model(picking.picked, ask, filing, embedder, silent)
                counts.update(refused=outcome.refused, unread=outcome.unread)
                print(outcome.cause, end="\n" * bool(outcome.cause))
            else:
                learning.learn_offline(picking.picked, filing, embedder, silent)

            said = [one for _, messages in chats for one in messages]
            missed = [text for label, text in said if label == "decided"]
            counts.update(chats=len(chats), messages=picking.messages, decided=len(missed))
            counts.update(passages=len(picking.picked), drafts=len(filing.pending))
            for draft in filing.pending.values():
                label, text = next(one for one in said if draft.rationale in one[1])
                label = "twice" if label == "decided" and text not in missed else label
                missed = [one for one in missed if one != text]
                counts["right" if label == "decided" else f"wrong: {label}"] += 1
                if given.show:
                    print(f"{label:9}{draft.question} | {draft.choice} | {draft.rationale!r}")
            for text in missed if given.show else ():
                was_picked = any(one.passage.text[:40] in text for one in picking.picked)
                print(f"{'missed' if was_picked else 'unpicked':9}{text!r}")
    print(json.dumps(counts))
    precision, recall = (
        counts["right"] / (counts["drafts"] or 1),
        counts["right"] / counts["decided"],
    )
    print(f"Precision {precision:.2f}, recall {recall:.2f}.")


if __name__ == "__main__":
    main()
