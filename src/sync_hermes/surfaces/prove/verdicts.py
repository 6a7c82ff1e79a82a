"""The possible results of a probe, and the report of a run."""

from enum import StrEnum

from pydantic import BaseModel, computed_field

from sync_hermes.core.text import listed


class Verdict(StrEnum):
    IN_FORCE = "in_force"
    NOT_IN_FORCE = "not_in_force"
    NOT_CHECKED = "not_checked"


class Breached(Exception):
    """A forbidden action succeeded."""


class Inconclusive(Exception):
    """The allowed call failed, or the forbidden one got an error other than the expected one."""


class Skipped(Exception):
    """This control cannot be tested here."""


class Finding(BaseModel):
    name: str
    verdict: Verdict
    evidence: str
    inconclusive: bool = False  # The probe ran, but could not reach a verdict.


class Report(BaseModel):
    url: str
    controls: list[Finding]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return not self.fault

    @property
    def fault(self) -> str:
        faults = []
        if broken := self._named(Verdict.NOT_IN_FORCE):
            faults.append(f"Not in force: {listed(broken)}.")
        if untold := [one.name for one in self.controls if one.inconclusive]:
            faults.append(f"Nothing is proved of {listed(untold)}. The evidence says why.")
        if not (faults or self._named(Verdict.IN_FORCE)):
            faults.append("No control was checked. The evidence says why.")
        return " ".join(faults)

    @property
    def summary(self) -> str:
        counts = (f"{len(self._named(one))} {one.replace('_', ' ')}" for one in Verdict)
        return f"At {self.url}: {', '.join(counts)}."

    def _named(self, verdict: Verdict) -> list[str]:
        return [one.name for one in self.controls if one.verdict is verdict]
