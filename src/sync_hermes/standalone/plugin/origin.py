"""Builds a task's origin from the real conversation, so that the model cannot invent it."""

import hashlib
import re
import socket
from pathlib import Path
from typing import Any

from ..shared.audience import Audience, session_value
from ..shared.service import Service, ServiceError


def origin_of(service: Service, home: Path, audience: Audience, session_id: str) -> dict[str, Any]:
    """Registers this Hermes and its channel, and returns the origin. Idempotent; sends only ids."""
    place = hashlib.sha256(f"{socket.gethostname()}:{home.resolve()}".encode()).hexdigest()[:8]
    profile = session_value("PROFILE") or (home.name if home.parent.name == "profiles" else "")
    persona = {"name": profile or "default", "soul_ref": "SOUL.md"}
    channel = session_value("CHAT_ID")
    try:
        instance = service.post("/instances", {"name": f"hermes-{place}", "persona": persona})
        binding = None
        if channel:
            bound = {"platform": audience.platform, "channel_ref": _reference(channel)}
            binding = service.post(f"/instances/{instance['id']}/bindings", bound)["id"]
        return {
            "type": "hermes_interaction",
            "tenant_id": instance["tenant"],
            "user_id": instance["person"],
            "hermes_instance_id": instance["id"],
            "persona_id": instance["persona"]["id"],
            "platform_binding_id": binding,
            "conversation_ref": _reference(session_id),
        }
    except (KeyError, TypeError):
        raise ServiceError("the service's reply was no instance") from None


def _reference(text: str) -> str:
    return re.sub("[^!-~]", "_", text)[:200] or "unknown"
