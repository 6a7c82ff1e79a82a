"""Schemathesis calls every route with what our OpenAPI description allows, and with what it bars.

SYNC_TEST_EXAMPLES makes it a deeper search than a test run has time for.
"""

import os
from collections import Counter

import httpx2
import pytest
from hypothesis import HealthCheck, Phase, given, settings, strategies

from tests.support.lived_in import live_in

EXAMPLES = int(os.environ.get("SYNC_TEST_EXAMPLES", 2))
LONGEST_URL = 65_535  # The HTTP parser refuses a longer one, in plain text.
CALL_OUT = {"connect_fathom", "backfill_fathom"}
END_THE_KEY = {"erase_person", "revoke_key", "remove_member"}
# Random names would end nearly every call at "not found".
THAT_EXIST = {"team": "crew", "person": "zelda"}


# PostgreSQL refuses more values than SQLite: a NUL in a text, an integer past its column.
@pytest.mark.parametrize("any_settings", ["postgresql"], indirect=True)
def test_no_request_fails_inside_and_every_reply_is_as_described(site):
    import schemathesis
    from schemathesis.checks import not_a_server_error
    from schemathesis.specs.openapi import checks

    key, unlimited = live_in(site), site.beside(rate_limit=0)
    url = unlimited.url
    described = schemathesis.openapi.from_dict(
        httpx2.get(f"{url}/api/openapi.json", timeout=60).json()
    )
    held = [not_a_server_error, checks.content_type_conformance, checks.response_schema_conformance]
    statuses, faults = Counter(), []

    def call(case):
        for named in (case.path_parameters, case.query, case.body):
            if isinstance(named, dict):
                named.update((name, it) for name, it in THAT_EXIST.items() if name in named)
        reply = case.call(url, headers={"Authorization": f"Bearer {key}"})
        statuses[reply.status_code] += 1
        if len(reply.request.url) > LONGEST_URL:
            assert 400 <= reply.status_code < 500
            return
        try:
            case.validate_response(reply, checks=held)
        except BaseExceptionGroup as failed:
            faults.append(f"{case.operation.label} {failed.exceptions} {case.query} {case.body!r}")

    for operation in (found.ok() for found in described.get_all_operations()):
        if operation.definition.raw["operationId"] not in CALL_OUT | END_THE_KEY:
            modes = strategies.one_of(list(map(operation.as_strategy, schemathesis.GenerationMode)))
            settings(
                max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=HealthCheck
            )(given(modes)(call))()

    assert unlimited.http(key).get("/profile").is_success, (
        "the key must last, or the rest is all 401"
    )
    assert not faults, "\n".join(fault[:700] for fault in faults)
    assert statuses[200] > 50
    assert statuses[400] + statuses[422] > 50
