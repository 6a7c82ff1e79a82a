import pytest

from sync_hermes.core.language.embedder import Embedder
from sync_hermes.teams.decisions.models import Utterance
from sync_hermes.teams.decisions.offline import spot_decisions
from training.decisions.made_up import TUNING, read_made_up, score_exactly

EMBEDDER = Embedder()

PLANNING = """\
Ana: Morning, all. First up is the helpdesk software.
Ben: The annual plan saves us a fifth.
Ana: OK, um, we'll go with the annual plan.
Cy: Agreed.
Ben: I think we should also repaint the lobby.
Ana: No, too costly.
Cy: Okay. Next is the stocktake. It clashes with the audit.
Ben: How about we run the stocktake in February?
Ana: Yes, let's do that.
Cy: That's everything. Thanks, everyone."""

SMALL_TALK = """\
Ana: How was the holiday?
Ben: Lovely, we went to Crete. We're going to Norway next year.
Ana: Sounds good.
Cy: I decided to stay in and read.
Ben: You should see the photos.
Ana: Let's wait a moment for Dee."""


def said(script):
    rows = (row.split(": ", 1) for row in script.splitlines())
    return [Utterance(who, text, line) for line, (who, text) in enumerate(rows, 1)]


def test_a_plain_meeting_gives_what_was_decided_and_not_what_was_refused():
    plan, stocktake = spot_decisions(said(PLANNING), EMBEDDER)
    assert (plan.text, plan.lines) == ("We'll go with the annual plan.", (3, 4))
    assert stocktake.quote == "How about we run the stocktake in February? Yes, let's do that."


@pytest.mark.parametrize("script", [SMALL_TALK, "", "Ana: ...", "Ana: Yes.\n" * 200])
def test_talk_without_a_decision_gives_none(script):
    assert spot_decisions(said(script), EMBEDDER) == []


@pytest.mark.parametrize(
    ("script", "lines"),
    [
        # A verb that the model does not know.
        ("Ana: The hall is shabby.\nBen: We will repaint the hall in June.", [2]),
        ("Ana: The hall is shabby.\nBen: We will need more paint than we have.", []),
        # A no to something else.
        ("Ana: We'll go with oak.\nBen: Now the stairs. They creak.\nCy: That won't work.", [1]),
        ("Ana: We'll go with oak.\nBen: That won't work.", []),
        ("Ana: I move that we sell the barn.\nBen: Seconded.\nCy: The motion carries.", [1]),
        ("Ana: I move that we sell the barn.\nBen: Seconded.\nCy: The motion fails.", []),
    ],
)
def test_a_short_meeting_is_read_by_its_grammar_and_its_turns(script, lines):
    assert [each.lines[0] for each in spot_decisions(said(script), EMBEDDER)] == lines


def test_most_decisions_of_the_tuning_meetings_are_found_and_little_else():
    meetings = read_made_up(TUNING)
    found = [[one.lines for one in spot_decisions(each.utterances, EMBEDDER)] for each in meetings]
    score = score_exactly(meetings, found)
    assert score.matched >= 0.8 * max(score.found, score.gold)


def test_a_sentence_cut_across_cues_is_quoted_whole():
    cues = [
        Utterance("Ana", "The roof leaks. So we've decided to", 4),
        Utterance("Ana", "close the gym until May. It is a pity.", 8, continues=True),
    ]
    (found,) = spot_decisions(cues, EMBEDDER)
    assert (found.quote, found.lines) == ("So we've decided to close the gym until May.", (4,))


def test_a_long_meeting_is_read_from_start_to_end():
    decisions = [
        "We've decided to sell the orchard.",
        "OK, we'll go with the Danish turbines.",
        "So we're agreed: the choir moves to Tuesdays.",
    ]
    talk = f"\n{SMALL_TALK}" * 150 + "\n"
    found = spot_decisions(said(talk.join(f"Dee: {each}" for each in decisions)), EMBEDDER)
    assert set(decisions) <= {each.quote for each in found}
