"""A workflow's plan, from YAML or JSON."""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from sync_hermes.core.errors import Invalid
from sync_hermes.core.files import read_text
from sync_hermes.core.text import shorten


def read_plan(path: Path) -> dict[str, Any]:
    """The arguments of `start_workflow`, which checks them."""
    try:
        plan = _parse(read_text(path, megabytes=1))
    except (YAMLError, RecursionError) as error:
        raise Invalid(f"{path} is not valid YAML or JSON: {shorten(str(error), 300)}") from None
    if not (isinstance(plan, dict) and isinstance(plan.get("steps"), list)):
        raise Invalid(
            f"{path} is no plan. It needs a list of `steps` and, if it is JSON, no comments."
        )
    steps = [_step(step) if isinstance(step, dict) else step for step in plan["steps"]]
    return {"title": path.stem, **_given(plan), "steps": steps}


def _parse(text: str) -> object:
    with suppress(ValueError):  # JSON may be indented with tabs, which YAML may not.
        return json.loads(text, object_pairs_hook=_without_repeats)
    # With no implicit types, a step named `no` or a title like 1.10 stays as it was typed.
    return YAML(typ="base", pure=True).load(text)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            raise Invalid(f"The plan gives `{shorten(name)}` twice in one place. Keep one.")
    return dict(pairs)


def _step(step: dict[str, Any]) -> dict[str, Any]:
    inherited = step.get("<<")  # YAML's merge key, which this loader leaves to us.
    step = _given({**inherited, **step, "<<": None} if isinstance(inherited, dict) else step)
    for name in ("depends_on", "capabilities"):
        if isinstance(step.get(name), str):
            step[name] = [step[name]]
    return step


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {str(name): v for name, v in fields.items() if v not in (None, "", "null", "~")}
