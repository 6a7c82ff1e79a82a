"""One bounded Hermes run. Standard library only, so that it can be copied to another host."""

from .models import Ending, Gate, Outcome, Run
from .running import perform

__all__ = ["Ending", "Gate", "Outcome", "Run", "perform"]
