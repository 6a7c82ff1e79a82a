"""Checks the install in a Hermes home."""

import re
import shutil
from collections.abc import Iterator

from sync_hermes.hosts.connection import Connection, service_of
from sync_hermes.hosts.doctor.findings import Finding, failed, passed, warning
from sync_hermes.hosts.doctor.host import Answer, check_skill, how_to_reinstall
from sync_hermes.hosts.doctor.locks import check_locks
from sync_hermes.hosts.doctor.service_checks import check_orchestrator
from sync_hermes.hosts.hermes.config import AUTHORIZATION, Config
from sync_hermes.hosts.hermes.env_file import read_variables
from sync_hermes.hosts.hermes.home import Home
from sync_hermes.hosts.hermes.install import plugin_files, starts_without_sync
from sync_hermes.hosts.hermes.switches import IGNORE_RULES, SAFE_MODE, is_on
from sync_hermes.hosts.host_commands import run_hermes
from sync_hermes.hosts.plugin_files import differing
from sync_hermes.standalone.plugin.budget import CALLS_A_DAY, Budget
from sync_hermes.standalone.shared import signing
from sync_hermes.standalone.shared.conversation import Conversation
from sync_hermes.standalone.shared.installation import CONVERSATIONS, Installation, key_in

_GATEWAYS = ("telegram", "discord", "slack")


class InHermes:
    signs_calls = True

    def __init__(self, home: Home) -> None:
        self._home = home
        self._installation = Installation.read(home.plugin)

    def check(self) -> Iterator[Finding]:
        home, config = self._home, Config(self._home.config)
        url = service_of(config.server) or self._installation.url
        reinstall = how_to_reinstall("hermes install --home", home.folder, url)
        if active := starts_without_sync(home):
            fix = how_to_reinstall("hermes install --home", active.folder, url)
            yield failed("active profile", f"Hermes starts in {active.folder}, without Sync.", fix)
        yield self._check_server(config, reinstall)
        if key_in(home.folder):
            yield passed("key file", str(home.env))
        else:
            yield failed("key file", f"{home.env} has no SYNC_API_KEY.", reinstall)
        yield check_skill(home.skills, reinstall)
        yield (plugin := self._check_plugin(config, url, reinstall))
        yield from self._check_readings()
        yield check_locks(home.skills, self.connection(), plugin)
        if orchestrator := self._installation.orchestrator:
            yield check_orchestrator(orchestrator, key_in(home.folder))
        if config.has_orchestrator and config.gateway_has_a2a:
            fault = "If the plugin does not load, anyone on the gateway can use it with your key."
            yield failed("A2A client", fault, reinstall)
        variables = read_variables(home.env)
        gateways = [name for name in _GATEWAYS if variables.get(f"{name.upper()}_BOT_TOKEN")]
        if gateways and not self._owners:
            fix = f"Install again with `--owner {gateways[0]}:YOUR_USER_ID`."
            yield warning("owner", "On the gateway, nobody gets the profile.", fix)
        if shutil.which("hermes") is None:
            yield warning("hermes", "It is not on the PATH.", "`doctor --live` needs it there.")

    def connection(self) -> Connection | None:
        url = service_of(Config(self._home.config).server) or self._installation.url
        key = key_in(self._home.folder)
        return Connection(url, key) if url and key else None

    def ask(self, question: str) -> Answer:
        arguments = ["chat", "-Q", "--source", "tool", "--max-turns", "6", "-t", "skills,sync"]
        done = run_hermes(self._home, [*arguments, f"--query={question}"])
        session = re.search(r"^session_id: (\S+)", done.stderr + "\n" + done.stdout, re.MULTILINE)
        conversation = session and Conversation(self._home.plugin / CONVERSATIONS, session[1])
        text = done.stdout.replace(session[0], "") if session else done.stdout
        return Answer(text.strip(), conversation.read_id if conversation else None)

    @property
    def _owners(self) -> tuple[str, ...]:
        return self._installation.owners

    def _check_readings(self) -> Iterator[Finding]:
        if not (self._installation.reflect or self._installation.evaluate):
            return
        today = Budget(self._home.plugin).today()
        if problems := " ".join(today["problems"].values()):
            fix = "Nothing was lost, and it will be tried again. `sync-hermes reflect` reads now."
            yield warning("reading", problems, fix)
        else:
            yield passed("reading", f"{today['calls']} of {CALLS_A_DAY} calls of your model today")

    def _check_server(self, config: Config, reinstall: str) -> Finding:
        name, server = "MCP server", config.server
        if not service_of(server):
            return failed(name, f"{self._home.config} has no server `sync` of ours.", reinstall)
        if server.get("enabled") is False:
            return failed(name, "The server `sync` is switched off.", reinstall)
        if server.get("headers") is None or AUTHORIZATION not in str(server["headers"]):
            return failed(name, "The server `sync` is not sent the key from .env.", reinstall)
        if signing.HEADER not in server["headers"]:
            fault = "If the plugin does not load, it gives your profile to anyone on a gateway."
            return failed(name, fault, reinstall)
        return passed(name, server["url"])

    def _check_plugin(self, config: Config, url: str, reinstall: str) -> Finding:
        folder = self._home.plugin
        if not self._installation.url or not (folder / "__init__.py").is_file():
            return failed("plugin", f"{folder} is missing or incomplete.", reinstall)
        if not config.plugin_enabled:
            return failed("plugin", "It is not enabled in config.yaml.", reinstall)
        for switch in (SAFE_MODE, IGNORE_RULES):
            if is_on(switch, self._home.env):
                fix = f"Remove it from {self._home.env}."
                return failed("plugin", f"{switch} keeps the profile from the model.", fix)
        if self._installation.url != url:
            return failed("plugin", f"It calls {self._installation.url}, not {url}.", reinstall)
        if differing(folder, plugin_files()):
            return failed("plugin", "It was edited, or is of another release.", reinstall)
        return passed("plugin", f"enabled, for {', '.join(['the keyboard', *self._owners])}")
