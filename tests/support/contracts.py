from secrets import token_hex

from sync_hermes.standalone.contracts.contract import Contract

LOOK = {"purpose": "See how full the disk is", "commands": ["df -h"]}


def contract(mode="INFRA_OBSERVE", manifest=LOOK, **changes):
    terms = {
        "id": f"hdt-{token_hex(8)}",
        "title": "Check the disk",
        "remote": {"name": "box", "ssh": "box"},
        "mode": mode,
        "target": "hermes",
        "skills": [],
        "approval": "none" if mode.endswith("_ONLY") else "phrase",
        "owner": "member",
        "requesting_agent": "a test",
        "planned_at": "2026-03-15T12:00:00+00:00",
        "max_turns": 5,
        "seconds": 60,
        "manifest": manifest,
        "task": "Is the disk full?",
    }
    return Contract.write(**terms | changes)
