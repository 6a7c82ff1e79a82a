"""Where the embedding model comes from: a folder that the user supplies, or one download."""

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

_HOW_TO_SUPPLY = (
    f"Put {_TOKENIZER} and {_NETWORK} from https://huggingface.co/{REPOSITORY} in a folder, "
    "and set SYNC_MODEL_DIR to that folder."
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
    # A browser saves the network without its `onnx` folder.
    for path in (folder / name, folder / Path(name).name):
        if path.is_file():
            return path
    raise Unavailable(f"SYNC_MODEL_DIR is {folder}, which has no {name}. {_HOW_TO_SUPPLY}")


def _from_hub(name: str, progress: Progress) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import tqdm

    cached = try_to_load_from_cache(REPOSITORY, name, revision=REVISION)
    if isinstance(cached, str):
        return Path(cached)

    class Bar(tqdm):
        """The hub's own bar, which would be drawn over by ours, reports to ours instead."""

        received = 0

        def update(self, n: float | None = 1) -> None:
            self.received += int(n or 0)
            progress("Downloading the model (kB)", self.received >> 10, int(self.total or 0) >> 10)

    print(f"Downloading {name} of {REPOSITORY}, once (23 MB in all)", file=sys.stderr)
    try:
        return Path(hf_hub_download(REPOSITORY, name, revision=REVISION, tqdm_class=Bar))
    except Exception as error:  # The hub's client raises errors of several unrelated families.
        raise Unavailable(
            f"The embedding model could not be downloaded ({type(error).__name__}). "
            f"{_HOW_TO_SUPPLY}"
        ) from error
