"""The voice model's teacher: an entailment model that judges if a writer cares about a thing.

It runs in its own Python, because `transformers` needs an older `tokenizers` than the package does.
From standard input it reads JSON: `lessons` of a text, a concern and whether it is held, and
`questions` of a text and a concern. It prints the chance that each question's concern is held.
"""

import json
import random
import sys
from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

REPOSITORY = "cross-encoder/nli-deberta-v3-base"
REVISION = "6c749ce3425cd33b46d187e45b92bbf96ee12ec7"

_FROZEN_LAYERS = 5
_BATCH = 24
_RATE = 5e-5

_Row = Sequence[Any]


class Entailment:
    def __init__(self) -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(REPOSITORY, revision=REVISION)
        self._model = AutoModelForSequenceClassification.from_pretrained(
            REPOSITORY, revision=REVISION
        )

    def learn(self, lessons: Sequence[_Row]) -> None:
        """Fine-tunes the model, which otherwise misses sarcasm, and that "too dear" means money."""
        self._model.requires_grad_(False)
        upper = self._model.deberta.encoder.layer[_FROZEN_LAYERS:]
        taught = torch.nn.ModuleList([upper, self._model.pooler, self._model.classifier])
        optimizer = torch.optim.AdamW(taught.requires_grad_().parameters(), _RATE, fused=True)
        batches = _batches(lessons)
        random.Random(0).shuffle(batches)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / 10, 1 - step / len(batches))
        )
        for batch in batches:
            rows = [lessons[place] for place in batch]
            held = torch.tensor([float(row[2]) for row in rows])
            loss = torch.nn.functional.binary_cross_entropy_with_logits(self._log_odds(rows), held)
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(taught.parameters(), 1.0)
            optimizer.step()
            schedule.step()

    @torch.inference_mode()
    def chances(self, questions: Sequence[_Row]) -> list[float]:
        self._model.bfloat16()
        chances = torch.empty(len(questions))
        for batch in _batches(questions):
            chances[batch] = self._log_odds([questions[place] for place in batch]).sigmoid()
        return chances.tolist()

    def _log_odds(self, rows: Sequence[_Row]) -> torch.Tensor:
        texts, claims = [row[0] for row in rows], [f"I care about {row[1]}." for row in rows]
        inputs = self._tokenizer(texts, claims, padding=True, return_tensors="pt")
        with torch.autocast("cpu", torch.bfloat16):
            logits = self._model(**inputs).logits.float()
        column = self._model.config.label2id
        return (logits[:, column["entailment"]] - logits[:, column["contradiction"]]) / 2


def _batches(rows: Sequence[_Row]) -> list[list[int]]:
    """Returns batches of indices of rows with similar lengths, which need little padding."""
    shuffled = random.Random(0).sample(range(len(rows)), len(rows))
    order = sorted(shuffled, key=lambda place: len(rows[place][0]) // 8)
    return [order[start : start + _BATCH] for start in range(0, len(order), _BATCH)]


def main() -> None:
    given = json.load(sys.stdin)
    teacher = Entailment()
    teacher.learn(given["lessons"])
    json.dump(teacher.chances(given["questions"]), sys.stdout)


if __name__ == "__main__":
    main()
