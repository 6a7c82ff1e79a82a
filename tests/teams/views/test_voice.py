import random

import pytest

from tests.support.voting import coin_flips, vote


def test_citations_are_counted_without_self_citation(site, view):
    moved = {"a": "b|A|A Guest", "b": "B", "c": "@B|a", "d": "nobody"}
    site.record(
        [vote(p, f"s{n}", "Yes", n, moved_by=by) for p, by in moved.items() for n in (1, 2)]
    )

    found = view(site, "voice")

    assert [(v.person, v.citations, v.cited_by, v.share) for v in found.voices] == [
        ("b", 4, 2, 0.5),
        ("a", 2, 1, 0.25),
    ]
    assert (found.citations, found.unnamed_citations, found.voices[0].participation) == (8, 2, 0.25)
    assert [one.person for one in found.never_cited] == ["c", "d"]
    assert found.concentration.model_dump() == {
        "top_share": 0.6667,
        "effective_voices": 1.8,
        "gini": 0.583,
    }


def test_one_admirer_is_no_pattern(sqlite_site, view):
    sqlite_site.record([r | {"moved_by": "p1" * (r["person"] == "p0")} for r in coin_flips(8, 12)])

    assert view(sqlite_site, "voice").summary.startswith(
        "p1 changes minds most often: 12 of 12 times. Only one person says so"
    )
    assert not view(sqlite_site, "voice").voices[0].beyond_chance


@pytest.mark.parametrize(
    ("movers", "opening"),
    [
        ("p1 p1 p2", "p1 changes minds most often: 2 of 3 times. That is too few to be sure."),
        ("p1 p2", "p1 is tied for changing minds most often: 1 of 2 times."),
        ("p1 guest guest", "Among people who can be named, p1 changes minds most often: 1 of 3"),
    ],
)
def test_the_summary_claims_no_more_than_the_counts_show(sqlite_site, view, movers, opening):
    moved_by = {f"p{n}": mover for n, mover in enumerate(movers.split(), 3)}
    sqlite_site.record([r | {"moved_by": moved_by.get(r["person"], "")} for r in coin_flips(6, 1)])

    assert view(sqlite_site, "voice").summary.startswith(opening)


def test_with_no_citations_it_says_so(sqlite_site, view):
    sqlite_site.record([row | {"moved_by": row["person"]} for row in coin_flips(4, 3)])

    found = view(sqlite_site, "voice")

    assert (found.voices, found.never_cited, found.concentration) == ([], [], None)
    assert found.summary.startswith("Nobody has said who changed their mind")


@pytest.mark.parametrize("people", [3, 8, 50])
@pytest.mark.parametrize("planted", [True, False])
def test_a_planted_mind_mover_stands_out_and_nobody_by_luck(sqlite_site, view, people, planted):
    draw = random.Random(people)

    def mover(row):
        others = [f"p{n}" for n in range(people) if f"p{n}" != row["person"]]
        if planted:
            return "p1" if draw.random() < 0.6 else draw.choice(others) * (draw.random() < 0.3)
        return draw.choice(others) * (draw.random() < 0.5)

    sqlite_site.record([row | {"moved_by": mover(row)} for row in coin_flips(people, 30)])

    found = view(sqlite_site, "voice", limit=50)

    assert [one.person for one in found.voices if one.beyond_chance] == ["p1"] * planted
    assert ("unlikely to be chance" in found.summary) == planted
