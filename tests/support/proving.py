"""A run of the prover against a test's site, and an orchestrator for it to find."""

from sync_hermes.api.orchestrators import REGISTER_ORCHESTRATOR
from sync_hermes.core.schema import metadata
from sync_hermes.surfaces.orchestrator.a2a.application import create_application
from sync_hermes.surfaces.orchestrator.responder import SkillResponder
from sync_hermes.surfaces.orchestrator.service_client import ServiceClient
from sync_hermes.surfaces.prove.runner import prove
from tests.support.site import serving


def finding_of(site, name, url=None, home=None):
    report = prove(site.service, url or site.url, home, [name])
    [finding] = report.controls
    assert report.ok == (finding.verdict == "in_force")
    return finding


def start_orchestrator(site, around=lambda application: application):
    """A skill that is asked for by its id needs neither a router nor a model."""
    served = []

    async def application(scope, receive, send):
        if scope["type"] == "http":
            await served[0](scope, receive, send)

    url = site.closing(serving(application))
    issued = site.operator.call(REGISTER_ORCHESTRATOR, url=url)
    served.append(
        around(create_application(ServiceClient(site.url, issued.key), SkillResponder(None, None)))
    )
    return url


def contents(site):
    """All but the log, and the count of an address's failed sign-ins, which is not the run's."""
    rows = {name: site.sql(f"SELECT * FROM {name}") for name in metadata.tables}
    rows["rate_windows"] = [row for row in rows["rate_windows"] if "address_" not in row.bucket]
    del rows["audit_log"], rows["audit_head"]
    return {name: sorted(map(repr, held)) for name, held in rows.items()}
