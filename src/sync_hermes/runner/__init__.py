"""One bounded Hermes run. Standard library only, so that it can be copied to another host."""

from .models import Ending, Outcome, Run
from .running import perform

__all__ = ["Ending", "Outcome", "Run", "perform"]
