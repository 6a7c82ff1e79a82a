"""Probes that a key that makes too many calls is refused, and that no other key is."""

import time

from sync_hermes.access.rate_limit import open_windows
from sync_hermes.api.profiles import GET_PROFILE
from sync_hermes.core.clock import system_clock
from sync_hermes.core.errors import RateLimited
from sync_hermes.core.settings import Settings
from sync_hermes.surfaces.prove.client import Surface
from sync_hermes.surfaces.prove.context import ProbeContext
from sync_hermes.surfaces.prove.verdicts import Breached, Inconclusive, Skipped

MOST_CALLS = 5_000

_WINDOW_SECONDS = 58  # After this, the service's one-minute count may have reset.


def rate_limit(context: ProbeContext) -> str:
    tenant = context.tenant()
    person = tenant.human("a person's other key")
    agent = tenant.agent_of(person, "a new key")
    spender, started = agent.pinned(), time.monotonic()
    if not (first := spender.ask(GET_PROFILE)).reply:
        raise Inconclusive(f"A new key's first call failed: {first}.")
    with context.service.database.connect() as db:
        if not open_windows(db, agent.key.id, system_clock()):
            raise Breached(
                "The service answered a call and did not count it, as with SYNC_RATE_LIMIT=0. "
                "Start it with a limit."
            )

    # The service does not report its limit, so assume ours, though it may differ.
    expected = context.service.settings.rate_limit or Settings.rate_limit
    if expected >= MOST_CALLS:
        raise Skipped(f"Calls are counted, but {expected:,} a minute is more than a probe sends.")
    answered = 1
    while (answer := spender.ask(GET_PROFILE)).reply:
        answered += 1
        is_late = time.monotonic() - started > _WINDOW_SECONDS
        if answered > expected and (is_late or answered > min(2 * expected, MOST_CALLS)):
            raise Breached(
                f"One key had {answered:,} calls answered in a minute, where the limit is "
                f"{expected:,}. If the service has a higher SYNC_RATE_LIMIT, set the same here."
            )
        if is_late:
            raise Skipped(
                f"Calls are counted, but a minute had room for only {answered:,}, and the limit is "
                f"{expected:,}. Run it nearer to the service, or when that is less busy."
            )
    if answer.status != RateLimited.status or not answer.retry_after:
        raise Inconclusive(f"After {answered:,} calls, {answer}, and no 429 with Retry-After.")
    if (over_mcp := spender.ask(GET_PROFILE, Surface.MCP)).status != RateLimited.status:
        is_same_minute = time.monotonic() - started <= _WINDOW_SECONDS
        ending = Breached if over_mcp.reply and is_same_minute else Inconclusive
        raise ending(f"For a key that was out of calls, {over_mcp}, where 429 is due.")
    person.expect_allowed(GET_PROFILE)
    return (
        f"One key had {answered:,} calls answered, and then got 429 with Retry-After, and over MCP "
        "too. Its person's other key still worked."
    )
