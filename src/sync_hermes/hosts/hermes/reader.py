"""Has the user's own model answer a reading task, through the plugin in a local Hermes."""

import json
import shutil
from urllib.parse import urlsplit

from sync_hermes.api.readings import ReadingTask
from sync_hermes.core.errors import Unavailable
from sync_hermes.hosts.hermes.config import Config
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.hosts.host_commands import run_hermes
from sync_hermes.standalone.plugin.own_model import COMMAND, REPLY_MARK


def can_read(home: Home) -> bool:
    return bool(shutil.which("hermes")) and any(home.plugin.rglob("own_model.py"))


def model_of(home: Home) -> str:
    """Says to whom Hermes sends a reading, as far as its config tells."""
    named = Config(home.config).settings.get("model")
    model = named if isinstance(named, dict) else {"default": named}
    provider = urlsplit(str(model.get("base_url") or "")).hostname or model.get("provider")
    which = " at ".join(str(part) for part in (model.get("default"), provider) if part)
    return f"{which or 'the model'}, through the Hermes in {home.folder} (or its fallback model)"


def read_with_hermes(home: Home, task: ReadingTask) -> str:
    done = run_hermes(home, [COMMAND], given=task.model_dump_json())
    _, mark, said = done.stdout.rpartition(f"\n{REPLY_MARK}")
    reply = json.loads(said.partition("\n")[0]) if mark else {"error": "Its plugin did not reply."}
    if "error" in reply:
        raise Unavailable(
            f"Hermes read nothing. {reply['error']} Check that it can chat by itself."
        )
    return str(reply["answer"])
