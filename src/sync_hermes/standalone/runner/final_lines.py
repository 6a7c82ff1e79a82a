"""Parses the `LABEL: value` lines with which a run is asked to end its answer."""


def value_on_last_line(answer: str, label: str) -> str:
    """Returns the label's value from the last line only, so quoted text cannot supply it."""
    return labelled_value("".join(answer.strip().splitlines()[-1:]), label).removesuffix(".")


def labelled_value(answer: str, label: str) -> str:
    lines = (line.replace("**", "").strip(" `\t") for line in reversed(answer.splitlines()))
    found = (line.removeprefix(f"{label}:") for line in lines if line.startswith(f"{label}:"))
    return next(found, "").strip()
