"""Starter files for a project's `.junie` folder."""

from contextlib import suppress
from pathlib import Path

from sync_hermes.core.errors import Invalid, NotFound

STARTERS = {
    "guidelines.md": """\
# Guidelines

- Read the code around a change first, and match its style.
- Make the smallest change that does the whole task.
- Run the project's tests and linter before you finish.
""",
    "checklist-updates.md": """\
# Checklist updates

- Keep a checklist for work of three steps or more.
- Word each item so that one check shows whether it is done.
- When an item fails, say in the revised one what will be different.
""",
    "verification.md": """\
# Verification

- After a push, compare the remote's commit with your own.
- After a deploy, fetch the live URL and look for the change.
- After a write to an API, fetch the record. Give its URL or id in your report.
""",
    "handoff.md": """\
# Hand-offs

- Change only the files that the task needs.
- Do not push, publish or delete unless the task says so.
- Quote errors exactly, and keep secrets out of the report.
""",
}


def write_starters(folder: Path) -> list[str]:
    """Writes the files that `.junie` lacks, and returns their names."""
    if not folder.is_dir():
        raise NotFound(f"There is no folder {folder}. Name the project's folder.")
    junie, written = folder / ".junie", []
    if junie.is_symlink() or junie.is_file():
        raise Invalid(f"{junie} is a file or a link. Move it away, and run this again.")
    junie.mkdir(exist_ok=True)
    for name, text in STARTERS.items():
        with suppress(FileExistsError), (junie / name).open("x", encoding="utf-8") as file:
            file.write(text)
            written.append(name)
    return written
