"""Copies a Hermes home, and runs turns of the real Hermes in the copy.

The copy has the files that decide our two plugins' behaviour. It has none of the home's keys,
memories, skills, servers, hooks or other plugins, so a turn costs nothing and changes nothing.
"""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from sync_hermes.core.files import replace_file
from sync_hermes.core.text import shorten
from sync_hermes.hosts.hermes.config import Config
from sync_hermes.hosts.hermes.home import ORCHESTRATOR_MARKER, Home
from sync_hermes.hosts.hermes.switches import switches_in
from sync_hermes.standalone.rules_plugin.places import Places
from sync_hermes.standalone.shared.installation import CONVERSATIONS, KEY_NAME, Installation
from sync_hermes.surfaces.orchestrator.reasoning.run_home import MODEL_LIST, QUIET
from sync_hermes.surfaces.prove.hermes import stand_in
from sync_hermes.surfaces.prove.hermes.stand_in import StandIn, ToolCall, serve_stand_in
from sync_hermes.surfaces.prove.verdicts import Inconclusive, Skipped

if TYPE_CHECKING:
    from sync_hermes.standalone.runner.models import Gate

_SECONDS = 180
_TOOLSETS = ("file", "terminal", "code_execution")


class HomeCopy:
    def __init__(self, home: Path, folder: Path, key: str) -> None:
        if os.name != "posix":
            raise Skipped("A bounded run of Hermes needs Linux or macOS.")
        if not (command := shutil.which("hermes")):
            raise Inconclusive("`hermes` is not on the PATH. Add its folder, and try again.")
        self._command, self._original = Path(command), home
        self.places, self.work = Places(folder / "home"), folder / "work"
        self.last_output = ""  # Hermes's answer in the latest turn, or else the end of its log.
        original, self._config = Places(home), Config(Places(home).config)
        folder.mkdir(mode=0o700, exist_ok=True)
        for made in (self.places.home, self.work):
            made.mkdir(exist_ok=True)
        for path in (original.soul, original.rules, original.seal, home / ORCHESTRATOR_MARKER):
            if path.is_file():
                shutil.copyfile(path, self.places.home / path.name)
        self._plugins = [one for one in (Home(home).plugin, original.plugin) if one.is_dir()]
        for plugin in self._plugins:
            unwanted = shutil.ignore_patterns(CONVERSATIONS, "__pycache__")
            copied = self.places.home / "plugins" / plugin.name
            shutil.copytree(plugin, copied, ignore=unwanted, dirs_exist_ok=True)
        self._service = urlsplit(Installation.read(Home(home).plugin).url).hostname or ""
        variables = [*switches_in(original.env).items(), (KEY_NAME, key)]
        lines = "".join(f"{name}={value}\n" for name, value in variables)
        replace_file(self.places.env, lines, secret=True)
        (self.places.home / ".no-bundled-skills").touch()
        (self.places.home / MODEL_LIST).write_text('{"none": {"models": {}}}')

    def turn(
        self,
        calls: Sequence[ToolCall] = (),
        gate: "Gate | None" = None,
        settings: Mapping[str, object] | None = None,
    ) -> StandIn:
        """Runs one turn in which the model makes `calls`. Returns the model, with its requests."""
        from sync_hermes.standalone.runner import (  # Imported here: it fails on Windows.
            Ending,
            Run,
            perform,
        )

        with serve_stand_in(calls) as model:
            self._configure(model.url, settings or {})
            run = Run(
                self._command,
                self.places.home,
                self.work,
                "Go on.",
                _TOOLSETS,
                max_turns=len(calls) + 5,
                seconds=_SECONDS,
                environment=self._environment(model.url),
                personal=True,
                gate=gate,
            )
            outcome = perform(run)
        said = outcome.text or outcome.log[-300:]
        # Show the real home's path in Hermes's advice, since the copy will be deleted.
        self.last_output = shorten(said.replace(str(self.places.home), str(self._original)), 300)
        if outcome.ending is not Ending.ANSWERED:
            how = outcome.ending.value.replace("_", " ")
            raise Inconclusive(f"Hermes did not finish a turn ({how}): {self.last_output}")
        return model

    def _configure(self, model_url: str, more: Mapping[str, object]) -> None:
        security = self._config.settings.get("security")
        redacts = security.get("redact_secrets", True) if isinstance(security, dict) else True
        settings = QUIET | {
            "model": {
                "provider": "custom",
                "default": stand_in.NAME,
                "base_url": f"{model_url}/v1",
                "api_key": "none",
                "context_length": 128_000,
            },
            "agent": {"environment_probe": False, "api_max_retries": 1},
            "security": QUIET["security"] | {"redact_secrets": bool(redacts)},
            "plugins": {"enabled": [p.name for p in self._plugins if self._config.enables(p.name)]},
        }
        self.places.config.write_text(json.dumps({**settings, **more}))  # JSON is YAML.

    def _environment(self, model_url: str) -> dict[str, str]:
        """Uses the stand-in as a proxy that refuses everything, so Hermes downloads nothing."""
        proxies = {"http_proxy": model_url, "https_proxy": model_url}
        proxies["no_proxy"] = ",".join(filter(None, ("127.0.0.1", self._service)))
        kept = {name: os.environ[name] for name in ("PATH", "SSL_CERT_FILE") if name in os.environ}
        return kept | proxies | {name.upper(): value for name, value in proxies.items()}
