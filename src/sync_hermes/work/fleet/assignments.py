"""Derives each agent's home, port and assignment from the roster. No I/O."""

import hashlib
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import count, pairwise

from sync_hermes.api.fields import parse
from sync_hermes.api.fleet.roster import Agent, Harness, Machine, Roster
from sync_hermes.api.fleet.work import Assignment
from sync_hermes.core.errors import Invalid
from sync_hermes.core.text import fold
from sync_hermes.core.urls import is_loopback

PLAIN_HERMES = {"hermes": Harness()}


def resolved(roster: Roster, before: Roster, team: str) -> Roster:
    """Fills in every home, port and endpoint. An agent keeps the port that it had `before`."""
    agents = {name: _with_defaults(roster, name, team) for name in roster.agents}
    by_host: dict[str, list[str]] = defaultdict(list)
    for name, agent in agents.items():
        by_host[_host_of(machine_of(roster, agent))].append(name)
    for names in by_host.values():
        _check_homes({name: agents[name].home or "" for name in names})
        ports = _ports(roster, before, names)
        agents |= {name: agents[name].model_copy(update={"port": ports[name]}) for name in names}
    # Validate the derived values too, or the stored roster might fail to parse later.
    return parse(Roster, roster.model_copy(update={"agents": agents}).model_dump())


def machine_of(roster: Roster, agent: Agent) -> Machine:
    return roster.machines.get(agent.machine or "") or Machine()


def harnesses_of(roster: Roster, agent: Agent) -> dict[str, Harness]:
    return {name: roster.harnesses[name] for name in agent.harnesses} or PLAIN_HERMES


def secrets_of(roster: Roster, agent: Agent) -> set[str]:
    endpoint = roster.endpoints.get(agent.endpoint or "")
    named = {name for one in harnesses_of(roster, agent).values() for name in one.secrets.values()}
    return named | ({endpoint.secret} if endpoint and endpoint.secret else set())


def assignment_of(roster: Roster, team: str, name: str, manifest: str | None) -> Assignment:
    agent = roster.agents[name]
    assignment = Assignment(
        team=team,
        name=name,
        revision="",
        manifest=None,
        agent=agent,
        machine=machine_of(roster, agent),
        endpoint=roster.endpoints.get(agent.endpoint or ""),
        harnesses=harnesses_of(roster, agent),
        peers={peer: _address_of(roster, roster.agents[peer]) for peer in agent.peers},
        prices=roster.prices,
        timing=roster.timing,
    )
    digest = hashlib.sha256(assignment.model_dump_json().encode()).hexdigest()[:16]
    return assignment.model_copy(
        update={"revision": revision(digest, manifest), "manifest": manifest}
    )


def revision(digest: str, manifest: str | None) -> str:
    return f"{digest}-{manifest[:16]}" if manifest else digest


def _with_defaults(roster: Roster, name: str, team: str) -> Agent:
    agent = roster.agents[name]
    for kind, named, known in (
        ("machine", [agent.machine], roster.machines),
        ("endpoint", [agent.endpoint], roster.endpoints),
        ("harness", agent.harnesses, roster.harnesses),
        ("peer", agent.peers, roster.agents),
    ):
        _check_known(name, kind, filter(None, named), known)
    for label, harness in harnesses_of(roster, agent).items():
        if harness.when and harness.when not in agent.capabilities:
            raise Invalid(
                f"The harness {label} is for tasks that need {harness.when}, so {name} would never "
                "use it. Add that to its `capabilities`."
            )
    endpoint = agent.endpoint
    if not endpoint and any(one.command is None for one in harnesses_of(roster, agent).values()):
        if len(roster.endpoints) != 1:
            raise Invalid(f"The agent {name} runs Hermes, so it needs one of `endpoints`.")
        [endpoint] = roster.endpoints
    home = posixpath.normpath(agent.home or f"{machine_of(roster, agent).root}/{team}/{name}")
    if home in ("/", "~/.hermes", "~/.hermes-sync") or not home.startswith(("/", "~/")):
        raise Invalid(f"{home} is not a home of {name}'s own. Name another, or none.")
    return agent.model_copy(update={"endpoint": endpoint, "home": home})


def _check_known(agent: str, kind: str, named: Iterable[str], known: Mapping[str, object]) -> None:
    for name in named:
        if name not in known:
            raise Invalid(f"The agent {agent} names the {kind} '{name}', which the roster lacks.")


def _host_of(machine: Machine) -> str:
    return "this" if is_loopback(f"http://{_in_a_url(machine.host)}") else fold(machine.host)


def _check_homes(homes: Mapping[str, str]) -> None:
    """Refuses equal or nested homes, ignoring case as macOS does.

    After sorting, a folder comes right before the folders inside it.
    """
    ordered = sorted((fold(home).split("/"), name) for name, home in homes.items())
    for (outer, first), (inner, second) in pairwise(ordered):
        if inner[: len(outer)] == outer:
            raise Invalid(f"{first} and {second} would share the home {homes[first]}.")


def _ports(roster: Roster, before: Roster, names: list[str]) -> dict[str, int]:
    owners: dict[int, str] = {}
    for name in names:
        if (port := roster.agents[name].port) and owners.setdefault(port, name) != name:
            raise Invalid(f"{owners[port]} and {name} would share the port {port}.")
    for name in names:
        had = before.agents.get(name, Agent()).port
        if had and not roster.agents[name].port:
            owners.setdefault(had, name)
    ports = {name: port for port, name in owners.items()}
    for name in (name for name in names if name not in ports):
        first = machine_of(roster, roster.agents[name]).first_port
        ports[name] = next(port for port in count(first) if port not in owners)
        owners[ports[name]] = name
        if ports[name] > 65_535:
            raise Invalid(f"No port is left for {name}. Lower its machine's first_port.")
    return ports


def _address_of(roster: Roster, agent: Agent) -> str:
    return f"http://{_in_a_url(machine_of(roster, agent).host)}:{agent.port}"


def _in_a_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
