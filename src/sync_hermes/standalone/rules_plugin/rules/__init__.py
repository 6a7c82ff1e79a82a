"""The rule groups, in order. If two groups object to a call, the first one's breach is used."""

from ..places import Places
from .background import Background
from .base import RuleGroup
from .checklist import Checklist
from .coordination import Coordination
from .credentials import Credentials
from .directives import Directives
from .hand_off import HandOff
from .identity import Identity
from .memory import Memory
from .other_profiles import OtherProfiles
from .pinned import Pinned
from .prerequisites import Prerequisites
from .project import Project
from .reminders import Reminders
from .verification import Verification


def rule_groups(places: Places) -> list[RuleGroup]:
    return [
        Identity(),
        Prerequisites(places),
        Coordination(),
        Credentials(),
        OtherProfiles(),
        Pinned(),
        Background(),
        Checklist(),
        Verification(),
        HandOff(),
        Reminders(),
        Directives(),
        Project(),
        Memory(),
    ]
