"""Fits the voice model: copies of MiniLM's last two layers, and a network that reads them."""

import random
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from torch import Tensor, nn
from torch.nn import functional

from sync_hermes.core.language.embedder import DIMENSIONS, Embedder
from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.text.models import Array, Network
from sync_hermes.people.signals.text.voice import HEADS, Layer, VoiceModel
from training.teacher import read_safetensors
from training.voice_examples import Voiced

REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"
EPOCHS = 2

_COPIED_LAYERS = (4, 5)
_UNITS = 192
_BATCH = 32
_RATE = 3e-4
_DROPOUT = 0.1
_SMOOTHING = 0.03
# Signals without a label may be queried too, so they weakly learn the text's overall attitude.
_UNLABELLED_WEIGHT = 0.03
# Also learning which signals come up makes each one attend to its own words.
_SUBJECT_WEIGHT = 0.15


def fit_voice(
    examples: Sequence[Voiced], embedder: Embedder, start: VoiceModel | None = None
) -> VoiceModel:
    """Fits from MiniLM's own layers, or continues from `start` at a lower learning rate."""
    vectors = embedder.token_vectors([each.text for each in examples])
    tokens = [each[:, :DIMENSIONS].astype(np.float16) for each in vectors]
    torch.manual_seed(0)
    model = _Trainable()
    if start:
        model.resume(start)
    held = torch.tensor([[each.held.get(name, 0.0) for name in NAMES] for each in examples])
    labelled = torch.tensor([[float(name in each.held) for name in NAMES] for each in examples])
    attitude = held.sum(1, keepdim=True) / labelled.sum(1, keepdim=True).clamp(min=1)
    targets = (held + (1 - labelled) * attitude).clamp(_SMOOTHING, 1 - _SMOOTHING)
    weights = labelled / labelled.sum(1, keepdim=True).clamp(min=1).sqrt()
    weights += _UNLABELLED_WEIGHT * (1 - labelled)

    batches = list(_batches([len(each) for each in tokens], random.Random(0)))
    rate = _RATE / 4 if start else _RATE
    optimizer = torch.optim.AdamW(model.parameters(), rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 100, 1 - step / len(batches))
    )
    loss = functional.binary_cross_entropy_with_logits
    for rows in batches:
        inputs = np.stack([tokens[row] for row in rows])
        with torch.autocast("cpu", torch.bfloat16):
            verdicts, subjects = model(torch.from_numpy(inputs).float())
        total = loss(verdicts.float(), targets[rows], weights[rows], reduction="sum")
        total += _SUBJECT_WEIGHT * loss(subjects.float(), labelled[rows], reduction="sum")
        optimizer.zero_grad()
        (total / _BATCH).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    return model.fitted()


def minilm_file(name: str) -> Path:
    """Downloads a file of the unquantised MiniLM."""
    return Path(hf_hub_download(REPOSITORY, name))


def _batches(lengths: Sequence[int], draw: random.Random) -> Iterator[list[int]]:
    """Yields batches of rows of equal length, which need no padding."""
    for _ in range(EPOCHS):
        by_length: dict[int, list[int]] = {}
        for row in draw.sample(range(len(lengths)), len(lengths)):
            by_length.setdefault(lengths[row], []).append(row)
        batches = [
            rows[start : start + _BATCH]
            for rows in by_length.values()
            for start in range(0, len(rows), _BATCH)
        ]
        yield from draw.sample(batches, len(batches))


class _Trainable(nn.Module):
    """The arithmetic of `VoiceModel`, with gradients."""

    def __init__(self) -> None:
        super().__init__()
        arrays = read_safetensors(minilm_file("model.safetensors"))
        self.layers = nn.ModuleList(
            nn.ParameterList(torch.tensor(array) for array in _copied(arrays, number))
            for number in _COPIED_LAYERS
        )
        self.hidden = nn.Linear(DIMENSIONS, _UNITS)
        self.attention = nn.Linear(_UNITS, len(NAMES), bias=False)
        self.subject = nn.Linear(_UNITS, len(NAMES))
        # All signals share one output, so that what is learned for one carries over to the rest.
        self.vote = nn.Linear(_UNITS, 1)

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        tokens = _dropped(tokens)
        for arrays in self.layers:
            tokens = _encoded(Layer(*arrays), tokens)
        units = self.hidden(tokens).relu()
        shares = self.attention(units).softmax(dim=1)
        return (shares * self.vote(units)).sum(dim=1), (shares * self.subject(units)).sum(dim=1)

    @torch.no_grad()
    def resume(self, start: VoiceModel) -> None:
        hidden, hidden_bias, attention, vote, bias = start.verdict
        pairs = [
            *zip(chain(*self.layers), chain(*start.layers), strict=True),
            (self.hidden.weight, hidden.T),
            (self.hidden.bias, hidden_bias),
            (self.attention.weight, attention.T),
            (self.vote.weight, vote.T[:1]),
            (self.vote.bias, bias[:1]),
        ]
        for parameter, array in pairs:
            parameter.copy_(torch.from_numpy(array))

    def fitted(self) -> VoiceModel:
        def plain(tensor: Tensor) -> Array:
            return np.ascontiguousarray(tensor.detach().numpy())

        verdict = (
            self.hidden.weight.T,
            self.hidden.bias,
            self.attention.weight.T,
            self.vote.weight.T.expand(-1, len(NAMES)),
            self.vote.bias.expand(len(NAMES)),
        )
        layers = [Layer(*map(plain, arrays)) for arrays in self.layers]
        return VoiceModel(layers, Network(*map(plain, verdict)))


def _encoded(layer: Layer, tokens: Tensor) -> Tensor:
    projected = (tokens @ layer.attend + layer.attend_bias).unflatten(-1, (3, HEADS, -1))
    heard = functional.scaled_dot_product_attention(*projected.permute(2, 0, 3, 1, 4))
    heard = heard.transpose(1, 2).flatten(2) @ layer.merge + layer.merge_bias
    tokens = functional.layer_norm(tokens + _dropped(heard), (DIMENSIONS,), *layer.merge_norm)
    units = functional.gelu(functional.linear(tokens, layer.widen.T, layer.widen_bias))
    output = units @ layer.narrow + layer.narrow_bias
    return functional.layer_norm(tokens + _dropped(output), (DIMENSIONS,), *layer.narrow_norm)


def _dropped(tokens: Tensor) -> Tensor:
    # One mask for the whole batch: drawing one for each text takes longer than the arithmetic.
    return tokens * functional.dropout(torch.ones(tokens.shape[1:]), _DROPOUT)


def _copied(arrays: dict[str, Array], number: int) -> Layer:
    def linear(*names: str) -> tuple[Array, Array]:
        weight, bias = (
            np.concatenate([arrays[f"encoder.layer.{number}.{name}.{part}"] for name in names])
            for part in ("weight", "bias")
        )
        return np.ascontiguousarray(weight.T), bias

    return Layer(
        *linear("attention.self.query", "attention.self.key", "attention.self.value"),
        *linear("attention.output.dense"),
        np.stack(linear("attention.output.LayerNorm")),
        *linear("intermediate.dense"),
        *linear("output.dense"),
        np.stack(linear("output.LayerNorm")),
    )
