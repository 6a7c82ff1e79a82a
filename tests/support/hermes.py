"""The real Hermes, in a scratch home, with a scripted model and no way out of loopback."""

import json
import re
import subprocess
import time
from pathlib import Path
from urllib.parse import urlsplit

from tests.needs import hermes_bin
from tests.support.site import command

VERSION = "0.19.0"

_CONFIG = """\
model:
  provider: custom
  default: scripted
  base_url: http://127.0.0.1:{port}/v1
  api_key: none
  context_length: 128000
model_catalog: {{enabled: false}}
security: {{tirith_enabled: false, allow_lazy_installs: false, allow_private_urls: true}}
curator: {{enabled: false}}
lsp: {{enabled: false}}
agent: {{environment_probe: false, api_max_retries: 1}}
auxiliary: {{title_generation: {{enabled: false}}}}
"""

# One turn for each speaker in one shared history, set up as Hermes's gateway sets up a message.
_GATEWAY = """
import sys
from gateway.session_context import set_session_vars
from hermes_cli.plugins import discover_plugins
from run_agent import AIAgent
from tools.mcp_tool import discover_mcp_tools

discover_plugins()
discover_mcp_tools()
history = []
for speaker in sys.argv[2:]:
    user, chat = speaker.split("/")
    key = f"agent:main:telegram:{chat}:-77"
    set_session_vars(platform="telegram", user_id=user, chat_id="-77", session_key=key)
    agent = AIAgent(
        base_url=sys.argv[1], api_key="none", provider="custom", model="scripted", quiet_mode=True,
        platform="telegram", user_id=user, session_id="shared",
    )
    history = agent.run_conversation("Ship it?", conversation_history=history)["messages"]
"""

# One turn, and then Hermes stays open, as a chat does, until the plugin's own thread has ended.
_TURN_AND_WAIT = """
import sys, threading
from hermes_cli.plugins import discover_plugins
from run_agent import AIAgent

discover_plugins()
AIAgent(
    base_url=sys.argv[1], api_key="none", provider="custom", model="scripted", quiet_mode=True,
    platform="cli",
).run_conversation("Hello")
for thread in threading.enumerate():
    if thread.name == "sync-reading":
        thread.join()
"""


class Hermes:
    def __init__(self, home, model):
        self.home, self.model = home, model
        self._bin = hermes_bin()
        self._ports = {model.port}
        self.session = None
        home.mkdir()
        (home / "config.yaml").write_text(_CONFIG.format(port=model.port))
        # These two downloads have no switch, but a fresh cache skips them.
        checked = {"ts": time.time(), "behind": 0, "rev": None, "ver": VERSION}
        (home / ".update_check").write_text(json.dumps(checked))
        (home / "models_dev_cache.json").write_text('{"scripted": {"models": {}}}')

    def allow(self, url):
        self._ports.add(urlsplit(url).port)

    def install(self, url, key, *flags):
        self.allow(url)
        env = {"SYNC_API_KEY": key}
        command("hermes", "install", "--home", self.home, "--url", url, *flags, env=env)

    def environment(self):
        return {
            "PATH": f"{self._bin}:/usr/bin:/bin",
            "HOME": str(self.home.parent),
            "HERMES_HOME": str(self.home),
            "LANG": "C.UTF-8",
            "PYTHONPATH": str(Path(__file__).with_name("loopback_only")),
            "ALLOWED_PORTS": " ".join(map(str, self._ports)),
        }

    def run(self, program, *arguments):
        done = subprocess.run(
            [self._bin / program, *map(str, arguments)],
            env=self.environment(),
            cwd=self.home.parent,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=240,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def on_telegram(self, *speakers):
        """Each speaker is `USER_ID/CHAT_TYPE`."""
        self.run("python", "-c", _GATEWAY, f"http://127.0.0.1:{self.model.port}/v1", *speakers)

    def turn_and_wait(self):
        self.run("python", "-c", _TURN_AND_WAIT, f"http://127.0.0.1:{self.model.port}/v1")

    def say(self, text, *script, flags=()):
        """One turn of one conversation. Gives the answer, and the requests that the model got."""
        self.model.script, self.model.requests = list(script), []
        resume = ["--resume", self.session] if self.session else []
        done = self.run("hermes", "chat", "-Q", *resume, *flags, f"--query={text}")
        self.session = re.search(r"session_id: (\S+)", done.stderr)[1]
        return done.stdout, self.model.requests
