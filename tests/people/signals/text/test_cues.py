import pytest

from sync_hermes.people.signals.catalog import NAMES
from sync_hermes.people.signals.text.cues import Cue, cues


@pytest.mark.parametrize(
    ("signal", "text", "cue"),
    [
        ("fairness", "That is UNFAIR!", Cue.STATES),
        ("fairness", "Treat all the apprentices alike", Cue.STATES),
        ("fairness", "Treat yourself. They look alike.", Cue.SUGGESTS),
        ("fairness", "A sordid affair", Cue.NONE),
        ("caution", "We can’t  be sure to undo it", Cue.STATES),
        ("caution", "we cant undo it", Cue.STATES),
        ("principle", "Fine in principle", Cue.NONE),
        ("principle", "Fine in principle, but illegal", Cue.STATES),
    ],
)
def test_wording_gives_its_strongest_cue(signal: str, text: str, cue: Cue) -> None:
    assert cues(text)[NAMES.index(signal)] == cue
