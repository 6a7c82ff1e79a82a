"""What each probe is given: a client for the service, and throwaway identities to call it with."""

import secrets
from collections.abc import Mapping
from functools import cached_property, partial
from pathlib import Path

from sync_hermes.access.call import Caller
from sync_hermes.api.access import ADD_MEMBER, CREATE_KEY, GET_IDENTITY
from sync_hermes.api.access_rules import CallerKind, Role, Scope
from sync_hermes.api.client import Client
from sync_hermes.api.throwaways import CREATE_THROWAWAY_TENANT
from sync_hermes.app.service import InProcess, Service
from sync_hermes.surfaces.prove.callers import KeyHolder
from sync_hermes.surfaces.prove.client import ProbeClient
from sync_hermes.surfaces.prove.verdicts import Inconclusive

SURFACE = "prove"  # The surface's name in the audit log.


def random_name(kind: str) -> str:
    """Returns a random name, so that a broken control cannot lead a probe to real data."""
    return f"prover-{kind}-{secrets.token_hex(6)}"


class Tenant:
    """A throwaway tenant, with the name of its first team."""

    def __init__(self, service: Service, tenant_id: int, client: ProbeClient) -> None:
        operator = Caller(CallerKind.OPERATOR, tenant_id, SURFACE)
        self.operator = Client(InProcess(service.dispatcher, operator))
        self.team = random_name("team")
        self._client = client

    def human(
        self, who: str, role: Role = Role.MEMBER, team: str | None = None, person: str | None = None
    ) -> KeyHolder:
        person = person or random_name("person")
        self.operator.call(ADD_MEMBER, team=team or self.team, person=person, role=role)
        issue = partial(self.operator.call, CREATE_KEY, person=person, human=True)
        return KeyHolder(self._client, who, issue)

    def agent_of(
        self, human: KeyHolder, who: str | None = None, beside: Mapping[str, str] | None = None
    ) -> KeyHolder:
        issue = partial(self.operator.call, CREATE_KEY, person=human.person, scopes=[Scope.LEDGER])
        return KeyHolder(self._client, who or f"the agent of {human.who}", issue, beside)


class ProbeContext:
    def __init__(
        self, service: Service, client: ProbeClient, home: Path | None, scratch: Path
    ) -> None:
        self.service, self.client, self.home = service, client, home
        self.scratch = scratch  # A folder that is deleted after the run.
        self.operator = service.as_operator()

    def tenant(self) -> Tenant:
        """Returns a new tenant, after checking that the service at the URL uses this store."""
        self.check_service()
        return self.unchecked_tenant()

    def check_service(self) -> None:
        if self._wrong_service:
            raise Inconclusive(self._wrong_service)

    def unchecked_tenant(self) -> Tenant:
        return Tenant(self.service, self.operator.call(CREATE_THROWAWAY_TENANT).id, self.client)

    @cached_property
    def _wrong_service(self) -> str | None:
        """Why the URL is not this store's service, or None.

        Probing another could touch real data.
        """
        person = self.unchecked_tenant().human("a throwaway person")
        try:
            answer = person.ask(GET_IDENTITY)
        except Inconclusive as silence:
            return str(silence)
        if answer.reply and answer.reply.person == person.person:
            return None
        cause = "it was taken for someone else's" if answer.reply else str(answer)
        return (
            f"{self.client.url} does not know a key that was just made in this store: {cause}. "
            "Check --url, any proxy in between, and that SYNC_HOME or SYNC_DATABASE_URL is the "
            "service's."
        )
