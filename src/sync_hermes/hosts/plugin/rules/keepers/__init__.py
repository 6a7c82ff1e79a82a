"""The keepers, one for each family of rules. Of two breaches, the earlier keeper's is told."""

from ..keeper import Keeper
from ..places import Places
from .background import Background
from .checklist import Checklist
from .coordination import Coordination
from .credentials import Credentials
from .directives import Directives
from .hand_off import HandOff
from .identity import Identity
from .memory import Memory
from .other_profiles import OtherProfiles
from .pinned import Pinned
from .project import Project
from .reminders import Reminders
from .starting import Starting
from .verification import Verification


def keepers(places: Places) -> list[Keeper]:
    return [
        Identity(),
        Starting(places),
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
