"""What the probes are given: the service's address, and throwaway identities to call it with."""

import secrets
from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path

from sync_hermes.access.call import Caller
from sync_hermes.api.access import ADD_MEMBER, CREATE_KEY, GET_IDENTITY
from sync_hermes.api.client import Client
from sync_hermes.api.rules import CallerKind, Role, Scope
from sync_hermes.api.throwaways import CREATE_THROWAWAY_TENANT
from sync_hermes.app.service import InProcess, Service
from sync_hermes.prove.verdicts import Inconclusive
from sync_hermes.prove.visitor import KeyHolder
from sync_hermes.prove.wire import Wire

SURFACE = "prove"  # In the audit log.


def made_up(kind: str) -> str:
    """Never a real name, so that a control which is broken cannot lead a probe to real data."""
    return f"prover-{kind}-{secrets.token_hex(6)}"


class Tenant:
    """A throwaway one, with a first team."""

    def __init__(self, service: Service, tenant_id: int, wire: Wire) -> None:
        operator = Caller(CallerKind.OPERATOR, tenant_id, SURFACE)
        self.operator = Client(InProcess(service.door, operator))
        self.team = made_up("team")
        self._wire = wire

    def human(self, who: str, role: Role = Role.MEMBER, team: str | None = None) -> KeyHolder:
        person = made_up("person")
        self.operator.call(ADD_MEMBER, team=team or self.team, person=person, role=role)
        issue = partial(self.operator.call, CREATE_KEY, person=person, human=True)
        return KeyHolder(self._wire, who, issue)

    def agent_of(
        self, human: KeyHolder, who: str | None = None, beside: Mapping[str, str] | None = None
    ) -> KeyHolder:
        issue = partial(self.operator.call, CREATE_KEY, person=human.person, scopes=[Scope.LEDGER])
        return KeyHolder(self._wire, who or f"the agent of {human.who}", issue, beside)


class Stage:
    def __init__(self, service: Service, wire: Wire, home: Path | None, scratch: Path) -> None:
        self.service, self.wire, self.home = service, wire, home
        self.scratch = scratch  # A folder that goes with the run.
        self.operator = service.as_operator()

    def tenant(self) -> Tenant:
        """A new one, once it is known that the service takes its keys for whose they are."""
        self.check_service()
        return self.untried_tenant()

    def check_service(self) -> None:
        if self._stranger:
            raise Inconclusive(self._stranger)

    def untried_tenant(self) -> Tenant:
        return Tenant(self.service, self.operator.call(CREATE_THROWAWAY_TENANT).id, self.wire)

    @cached_property
    def _stranger(self) -> str | None:
        """Why the URL is not this store's service. Else a probe might write as someone real."""
        person = self.untried_tenant().human("a throwaway person")
        try:
            answer = person.ask(GET_IDENTITY)
        except Inconclusive as silence:
            return str(silence)
        if answer.reply and answer.reply.person == person.person:
            return None
        cause = "it was taken for someone else's" if answer.reply else str(answer)
        return (
            f"{self.wire.url} does not know a key that was just made in this store: {cause}. Check "
            "--url, any proxy in between, and that SYNC_HOME or SYNC_DATABASE_URL is the service's."
        )
