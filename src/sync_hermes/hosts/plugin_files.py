"""Lists a plugin's files, and copies them into a Hermes home.

The plugin's package and `shared` lie side by side, as they do in `sync_hermes.standalone`, so the
same relative imports work in both places.
"""

import shutil
from pathlib import Path

from sync_hermes import standalone
from sync_hermes.core.files import read_text, replace_file

SOURCE = Path(standalone.__file__).parent


def files_of(package: str, manifest: str) -> dict[str, str]:
    """Maps each path in the plugin's folder to its text. The file that Hermes imports is last."""
    paths = sorted(path for name in (package, "shared") for path in (SOURCE / name).rglob("*.py"))
    return {
        **{path.relative_to(SOURCE).as_posix(): path.read_text("utf-8") for path in paths},
        "plugin.yaml": manifest,
        "__init__.py": f"from .{package} import register  # noqa: F401\n",
    }


def differing(folder: Path, files: dict[str, str]) -> list[str]:
    """The files that are missing, edited, or of another release."""
    return [name for name, text in files.items() if read_text(folder / name) != text]


def write_plugin(folder: Path, files: dict[str, str]) -> None:
    """Writes the files, and deletes other releases' code. The settings and state stay."""
    for name in differing(folder, files):
        replace_file(folder / name, files[name])
    leftovers = set(folder.rglob("*.py")) - {folder / name for name in files}
    for path in leftovers:
        path.unlink()
    # Deepest first, so that a folder which held only folders is empty when its turn comes.
    for parent in sorted({path.parent for path in leftovers}, reverse=True):
        shutil.rmtree(parent / "__pycache__", ignore_errors=True)
        if not any(parent.iterdir()):
            parent.rmdir()
