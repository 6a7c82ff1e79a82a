"""Which programs a shell command plainly starts. A guess, since only a shell could be sure."""

import re
from collections.abc import Iterator

_BETWEEN_COMMANDS = re.compile(r"[;&|(`\n]")
_WRAPPER = re.compile(r"sudo|doas|env|exec|nohup|nice|setsid|timeout|xargs|npx|uvx|(?:ba|z|da)?sh")
_NO_PROGRAM = re.compile(r"-.*|\w+=.*|[\d.]+[smhd]?|if|then|else|do|[!{]")
_TAKE_A_NAME = ("-u", "--user", "-g", "--group")
_RUNS_A_SCRIPT = re.compile(
    r"(?:ba|z|da)?sh|python[\d.]*|node|perl|ruby|php|make|just|npm|npx|uvx?|ssh|eval|source|\."
    r"|ansible[\w-]*|terraform|tofu|.*\.(?:sh|py|js|pl|rb)"
)
_SYSTEM_FOLDERS = ("", "/bin", "/sbin", "/usr/bin", "/usr/sbin")


def programs_in(command: str) -> set[str]:
    return {path.rpartition("/")[2] for path in _paths_in(command)}


def hides_its_work(command: str) -> bool:
    """Whether it runs a script, so that its own words do not say what it touches."""
    parts = (path.rpartition("/") for path in _paths_in(command))
    return any(
        folder not in _SYSTEM_FOLDERS or _RUNS_A_SCRIPT.fullmatch(name) for folder, _, name in parts
    )


def _paths_in(command: str) -> Iterator[str]:
    for part in _BETWEEN_COMMANDS.split(command):
        words = (word.strip("\"')") for word in part.split())
        for word in words:
            if word in _TAKE_A_NAME:
                next(words, None)
            elif not _NO_PROGRAM.fullmatch(word):
                yield word
                if not _WRAPPER.fullmatch(word.rpartition("/")[2]):
                    break
