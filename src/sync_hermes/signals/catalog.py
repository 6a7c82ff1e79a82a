"""The twelve signals. Their order here is the order of every vector of signals."""

from typing import NamedTuple


class Signal(NamedTuple):
    name: str
    label: str
    weighs: str  # Completes "gives weight to ...".


SIGNALS = (
    Signal("consequences", "Consequences", "outcomes, and costs against benefits"),
    Signal("principle", "Principle", "rules, commitments and precedent"),
    Signal("evidence", "Evidence", "data, proof and track record"),
    Signal("caution", "Caution", "safety, risk and the downside"),
    Signal("exploration", "Exploration", "trying the new and learning"),
    Signal("long_term", "Long term", "later effects and durability"),
    Signal("transparency", "Transparency", "openness and accountability"),
    Signal("fairness", "Fairness", "equal treatment and justice"),
    Signal("care", "Care", "the welfare of the people affected"),
    Signal("autonomy", "Autonomy", "people's freedom to decide for themselves"),
    Signal("thrift", "Thrift", "money and resources"),
    Signal("consensus", "Consensus", "agreement and hearing everyone"),
)

NAMES = tuple(signal.name for signal in SIGNALS)


def spoken(name: str) -> str:
    """A signal's name as it stands in a sentence."""
    return name.replace("long_term", "the long term")
