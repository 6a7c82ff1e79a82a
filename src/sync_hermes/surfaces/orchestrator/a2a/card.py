"""Builds the A2A agent card from the registry of operations."""

from typing import Any

from a2a import types
from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from google.protobuf.json_format import MessageToDict

from sync_hermes import __version__
from sync_hermes.api.access_rules import Role
from sync_hermes.api.operation import Operation
from sync_hermes.api.registry import A2A_SKILLS
from sync_hermes.surfaces.orchestrator.a2a.dialects import CURRENT, OLDER
from sync_hermes.surfaces.orchestrator.a2a.messages import MODES, TRANSCRIPT_MODES

_DESCRIPTION = (
    "Answers how a team decides, with only what the caller may see. Ask in plain words, or send a "
    'data part {"skill": ID, "args": {...}}. It recommends, and never acts for the caller.'
)
_BINDINGS = (("JSONRPC", CURRENT), ("HTTP+JSON", CURRENT), ("JSONRPC", OLDER))
_SCHEME = "syncKey"


def card_at(url: str, with_older_fields: bool) -> dict[str, Any]:
    """Returns the card.

    The older fields are optional: 0.3 clients need them, and 1.0 lacks them.
    """
    bearer = types.HTTPAuthSecurityScheme(scheme="Bearer", description="The caller's own Sync key.")
    card = types.AgentCard(
        name="Sync orchestrator",
        description=_DESCRIPTION,
        version=__version__,
        supported_interfaces=[
            types.AgentInterface(url=url, protocol_binding=binding, protocol_version=version)
            for binding, version in _BINDINGS
        ],
        capabilities=types.AgentCapabilities(streaming=True, push_notifications=True),
        security_schemes={_SCHEME: types.SecurityScheme(http_auth_security_scheme=bearer)},
        security_requirements=[types.SecurityRequirement(schemes={_SCHEME: types.StringList()})],
        default_input_modes=MODES,
        default_output_modes=MODES,
        skills=[_skill(operation) for operation in A2A_SKILLS.values()],
    )
    return agent_card_to_dict(card) if with_older_fields else MessageToDict(card)


def _skill(operation: Operation[Any, Any]) -> types.AgentSkill:
    assert operation.skill
    for_admins = operation.rule.role is Role.ADMIN
    return types.AgentSkill(
        id=operation.skill.id,
        name=operation.skill.title,
        description=operation.summary + " For a team's admins." * for_admins,
        tags=["decisions", "write" if operation.writes else "read"],
        examples=[operation.skill.example],
        input_modes=TRANSCRIPT_MODES if "file" in operation.input.model_fields else (),
    )
