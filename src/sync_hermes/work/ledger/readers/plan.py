"""A workflow's plan, from YAML or JSON."""

from pathlib import Path
from typing import Any

from sync_hermes.core.errors import Invalid
from sync_hermes.core.yaml_files import read_document


def read_plan(path: Path) -> dict[str, Any]:
    """Returns the arguments for `start_workflow`, which validates them."""
    plan = read_document(path)
    if not (isinstance(plan, dict) and isinstance(plan.get("steps"), list)):
        raise Invalid(
            f"{path} is no plan. It needs a list of `steps` and, if it is JSON, no comments."
        )
    steps = [_step(step) if isinstance(step, dict) else step for step in plan["steps"]]
    return {"title": path.stem, **_given(plan), "steps": steps}


def _step(step: dict[str, Any]) -> dict[str, Any]:
    inherited = step.get("<<")  # YAML's merge key, which this loader does not apply.
    step = _given({**inherited, **step, "<<": None} if isinstance(inherited, dict) else step)
    for name in ("depends_on", "capabilities"):
        if isinstance(step.get(name), str):
            step[name] = [step[name]]
    return step


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {str(name): v for name, v in fields.items() if v not in (None, "", "null", "~")}
