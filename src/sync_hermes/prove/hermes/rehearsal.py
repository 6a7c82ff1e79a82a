"""A copy of a home, and turns of the real Hermes in it.

The copy has what decides our two plugins' behaviour. It has none of the home's keys, memories,
skills, servers, hooks or other plugins, so a turn can neither cost nor change anything.
"""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from sync_hermes.core.files import replace_file
from sync_hermes.core.text import shorten
from sync_hermes.hosts.hermes.config import Config
from sync_hermes.hosts.hermes.home import ORCHESTRATOR_MARKER, Home
from sync_hermes.hosts.hermes.switches import switches_in
from sync_hermes.hosts.plugin.installation import CONVERSATIONS, KEY_NAME, Installation
from sync_hermes.hosts.plugin.rules.places import Places
from sync_hermes.orchestrator.reasoning.run_home import MODEL_LIST, QUIET
from sync_hermes.prove.hermes import stand_in
from sync_hermes.prove.hermes.stand_in import StandIn, ToolCall, standing_in
from sync_hermes.prove.verdicts import Inconclusive, Skipped

_SECONDS = 180
_TOOLSETS = ("file", "terminal", "code_execution")


class Rehearsal:
    def __init__(self, home: Path, folder: Path, key: str) -> None:
        if os.name != "posix":
            raise Skipped("A bounded run of Hermes needs Linux or macOS.")
        if not (command := shutil.which("hermes")):
            raise Inconclusive("`hermes` is not on the PATH. Add its folder, and try again.")
        self._command, self._original = Path(command), home
        self.places, self.work = Places(folder / "home"), folder / "work"
        self.last_words = ""  # Of the latest turn: Hermes's answer, or else its log.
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

    def turn(self, calls: Sequence[ToolCall] = ()) -> StandIn:
        """The model makes these calls, and then ends. Gives what it was sent."""
        from sync_hermes.runner import Ending, Run, perform  # It does not load on Windows.

        with standing_in(calls) as model:
            self._configure(model.url)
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
            )
            outcome = perform(run)
        said = outcome.text or outcome.log[-300:]
        # Its advice is for the real home, since the copy is soon gone.
        self.last_words = shorten(said.replace(str(self.places.home), str(self._original)), 300)
        if outcome.ending is not Ending.ANSWERED:
            how = outcome.ending.value.replace("_", " ")
            raise Inconclusive(f"Hermes did not finish a turn ({how}): {self.last_words}")
        return model

    def _configure(self, model_url: str) -> None:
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
        self.places.config.write_text(json.dumps(settings))  # JSON is YAML.

    def _environment(self, model_url: str) -> dict[str, str]:
        """What Hermes would fetch from elsewhere goes to the stand-in, which refuses it."""
        proxies = {"http_proxy": model_url, "https_proxy": model_url}
        proxies["no_proxy"] = ",".join(filter(None, ("127.0.0.1", self._service)))
        kept = {name: os.environ[name] for name in ("PATH", "SSL_CERT_FILE") if name in os.environ}
        return kept | proxies | {name.upper(): value for name, value in proxies.items()}
