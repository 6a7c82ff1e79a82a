"""Lists the scripts in package.json, a Makefile or a justfile, without running them."""

import json
import re
from pathlib import Path

from .disk import Disk

RUNNERS = {
    "Makefile": "make",
    "makefile": "make",
    "GNUmakefile": "make",
    "justfile": "just",
    "Justfile": "just",
    ".justfile": "just",
}
_LOCKS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
_NAME = re.compile(r"[A-Za-z][\w:./-]{0,59}")
_TARGETS = re.compile(r"^(\w[^:=#$\n]{0,200})::?(?![:=])", re.M)
_RECIPE = re.compile(r"^@?([A-Za-z][\w-]*+)(?: [^:\n]{0,200})?:(?!=)", re.M)


def scripts_in(path: Path, text: str, root: Path, disk: Disk) -> dict[str, str]:
    """Maps each script's name to its command. Raises ValueError if the file is malformed."""
    runner, names = RUNNERS.get(path.name), []
    if runner == "make":
        names = [name for rule in _TARGETS.findall(text) for name in rule.split()]
        names = [name for name in names if "." not in name]  # A target with a dot is a file.
    elif runner == "just":
        names = _RECIPE.findall(text)
    elif path.name == "package.json":
        package = json.loads(text)
        runner = f"{_manager(path.parent, root, package.get('packageManager'), disk)} run"
        scripts = package.get("scripts")
        given = scripts.items() if isinstance(scripts, dict) else ()
        names = [name for name, body in given if "no test specified" not in str(body)]
    return {name: f"{runner} {name}" for name in names if _NAME.fullmatch(name)}


def _manager(folder: Path, root: Path, declared: object, disk: Disk) -> str:
    if (name := str(declared).partition("@")[0]) in ("npm", *_LOCKS.values()):
        return name
    above = (one for one in (folder, *folder.parents) if one.is_relative_to(root))
    locked = (name for one in above for lock, name in _LOCKS.items() if disk.has(one / lock))
    return next(locked, "npm")
