"""The list of signals. Their order here is the order of every vector of signals.

A new signal also needs:

- a pair in `TENSIONS`, cues in `text/cues.txt`, and a row in `docs/my-agent/signals.md`;
- examples in `training/`, in each file that has them for the other signals. `text/weights.npz` is
  then built again, and stores read their texts again by themselves;
- dilemmas in `people/interview/dilemmas.toml`. This is the largest part, since released dilemmas
  may not change, and a test holds every signal and every pair to an equal share.
"""

from typing import NamedTuple


class Signal(NamedTuple):
    name: str
    label: str
    weighs: str  # Completes "gives weight to ...".
    concern: str  # Completes "I care about ...", in the questions that training puts to a model.
    mention: str  # A regular expression for the start of a word that names it in an agent's advice.


SIGNALS = (
    Signal(
        name="consequences",
        label="Consequences",
        weighs="outcomes, and costs against benefits",
        concern="the outcome",
        mention=r"consequen",
    ),
    Signal(
        name="principle",
        label="Principle",
        weighs="rules, commitments and precedent",
        concern="rules and promises",
        mention=r"principle",
    ),
    Signal(
        name="evidence",
        label="Evidence",
        weighs="data, proof and track record",
        concern="data and evidence",
        mention=r"evidence",
    ),
    Signal(
        name="caution",
        label="Caution",
        weighs="safety, risk and the downside",
        concern="avoiding risk",
        mention=r"cautio",
    ),
    Signal(
        name="exploration",
        label="Exploration",
        weighs="trying the new and learning",
        concern="trying new things",
        mention=r"explor",
    ),
    Signal(
        name="long_term",
        label="Long term",
        weighs="later effects and durability",
        concern="the long term",
        mention=r"long[\s_-]term",
    ),
    Signal(
        name="transparency",
        label="Transparency",
        weighs="openness and accountability",
        concern="openness",
        mention=r"transparen",
    ),
    Signal(
        name="fairness",
        label="Fairness",
        weighs="equal treatment and justice",
        concern="fairness",
        mention=r"fair(ness)?\b",
    ),
    Signal(
        name="care",
        label="Care",
        weighs="the welfare of the people affected",
        concern="people's wellbeing",
        mention=r"car(e|ing)\b",
    ),
    Signal(
        name="autonomy",
        label="Autonomy",
        weighs="people's freedom to decide for themselves",
        concern="freedom of choice",
        mention=r"autonom",
    ),
    Signal(
        name="thrift",
        label="Thrift",
        weighs="money and resources",
        concern="saving money",
        mention=r"thrift",
    ),
    Signal(
        name="consensus",
        label="Consensus",
        weighs="agreement and hearing everyone",
        concern="getting everyone to agree",
        mention=r"consensus",
    ),
)

NAMES = tuple(signal.name for signal in SIGNALS)

# Signals that tend to pull a decision in opposite directions.
TENSIONS = (
    ("caution", "exploration"),
    ("thrift", "care"),
    ("thrift", "long_term"),
    ("thrift", "fairness"),
    ("thrift", "exploration"),
    ("principle", "consequences"),
    ("fairness", "consequences"),
    ("autonomy", "consensus"),
    ("autonomy", "caution"),
    ("evidence", "exploration"),
    ("transparency", "caution"),
)


def in_prose(name: str) -> str:
    """A signal's name as it stands in a sentence."""
    return name.replace("long_term", "the long term")
