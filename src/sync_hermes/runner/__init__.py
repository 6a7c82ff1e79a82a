"""One bounded Hermes run. Standard library only, so that it can be copied to another host."""

from .models import Ending, Gate, Outcome, Run, Usage
from .running import perform

__all__ = ["Ending", "Gate", "Outcome", "Run", "Usage", "perform"]
