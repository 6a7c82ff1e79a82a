"""Runs Hermes once, within limits. Used by the worker, the fleet and the orchestrator."""

from .hermes_run import perform
from .models import Ending, Gate, Outcome, Run, Usage

__all__ = ["Ending", "Gate", "Outcome", "Run", "Usage", "perform"]
