"""The labelled lines with which a run is asked to end its answer."""


def last_word(answer: str, label: str) -> str:
    """Only from the very last line, so that no quoted text can supply it."""
    return said_under("".join(answer.strip().splitlines()[-1:]), label).removesuffix(".")


def said_under(answer: str, label: str) -> str:
    lines = (line.replace("**", "").strip(" `\t") for line in reversed(answer.splitlines()))
    found = (line.removeprefix(f"{label}:") for line in lines if line.startswith(f"{label}:"))
    return next(found, "").strip()
