"""Finds the embedding model's files: in a folder that the user supplies, or by one download."""

import hashlib
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from sync_hermes.core.errors import Unavailable
from sync_hermes.core.progress import Progress, silent
from sync_hermes.core.text import shorten

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
# Pinned, because the signal weights are fitted to this model's vectors.
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_TOKENIZER = "tokenizer.json"
_NETWORK = "onnx/model_quantized.onnx"
# A damaged network can still load, and then reads every text wrongly with no sign of it.
_SHA256 = {
    _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    _NETWORK: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}

_HOW_TO_SUPPLY = (
    f"Put {_TOKENIZER} and {_NETWORK} from https://huggingface.co/{REPOSITORY}/tree/{REVISION} "
    "in a folder, and set SYNC_MODEL_DIR to that folder."
)


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    network: Path


def find_model(folder: Path | None, progress: Progress = silent) -> ModelFiles:
    if folder:
        return ModelFiles(_in_folder(folder, _TOKENIZER), _in_folder(folder, _NETWORK))
    return ModelFiles(_from_hub(_TOKENIZER, progress), _from_hub(_NETWORK, progress))


def unreadable(files: ModelFiles, cause: Exception) -> Unavailable:
    return Unavailable(
        f"The embedding model at {files.network} cannot be loaded "
        f"({shorten(str(cause), 120)}). {_HOW_TO_SUPPLY}"
    )


def _in_folder(folder: Path, name: str) -> Path:
    # A browser saves the model file without its `onnx` folder.
    for path in (folder / name, folder / Path(name).name):
        if not path.is_file():
            continue
        if not _is_intact(path, name):
            raise Unavailable(
                f"{path} is damaged, or of another model: its SHA-256 is not {_SHA256[name]}. "
                f"{_HOW_TO_SUPPLY}"
            )
        return path
    raise Unavailable(f"SYNC_MODEL_DIR is {folder}, which has no {name}. {_HOW_TO_SUPPLY}")


def _is_intact(path: Path, name: str) -> bool:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == _SHA256[name]
    except OSError:
        return False


def _from_hub(name: str, progress: Progress) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import tqdm

    cached = try_to_load_from_cache(REPOSITORY, name, revision=REVISION)
    damage = ""
    if isinstance(cached, str):
        if _is_intact(Path(cached), name):
            return Path(cached)
        damage = f"{cached} is damaged: it fails its SHA-256. "

    class Bar(tqdm):
        """Forwards the hub's progress to our own progress bar, so that only one is drawn."""

        received = 0

        def update(self, n: float | None = 1) -> None:
            self.received += int(n or 0)
            progress("Downloading the model (kB)", self.received >> 10, int(self.total or 0) >> 10)

    print(f"{damage}Downloading {name} of {REPOSITORY}, once (23 MB in all)", file=sys.stderr)
    try:
        path = Path(
            hf_hub_download(
                REPOSITORY, name, revision=REVISION, tqdm_class=Bar, force_download=bool(damage)
            )
        )
    except Exception as error:  # The hub's client raises errors of several unrelated families.
        raise Unavailable(
            f"{damage}The embedding model could not be downloaded ({type(error).__name__}). "
            f"{_HOW_TO_SUPPLY}"
        ) from error
    if not _is_intact(path, name):
        raise Unavailable(f"{path} was downloaded, but fails its SHA-256. {_HOW_TO_SUPPLY}")
    return path
