import random

import pytest

from sync_hermes.core.errors import Invalid
from tests.support.voting import coin_flips, two_camps, vote, votes_by


def pair_votes(people, shared, agreed, **columns):
    """Returns votes of two people on scenarios that nobody else answers. Half are for Yes."""
    one, other = people
    return [
        vote(
            person,
            f"{one}{n}",
            ("Yes", "No")[(n + (person == other and n >= agreed)) % 2],
            n,
            **columns,
        )
        for n in range(shared)
        for person in people
    ]


def pairs(found):
    return [("".join(pair.people), pair.agreed, pair.shared) for pair in found]


def test_pairs_are_ranked_by_their_interval_and_need_five_scenarios(site, view):
    counts = {"ab": (5, 5), "cd": (100, 95), "ef": (4, 4), "gh": (5, 0), "ij": (100, 5)}
    site.record([row for people, of in counts.items() for row in pair_votes(people, *of)])

    found = view(site, "alignment")

    assert pairs(found.most_aligned) == [("cd", 95, 100), ("ab", 5, 5)]
    assert pairs(found.most_divergent) == [("ij", 5, 100), ("gh", 0, 5)]
    assert [pair.beyond_chance for pair in found.most_aligned] == [True, False]
    assert all(p.low <= p.alignment <= p.high for p in found.most_aligned + found.most_divergent)
    assert found.pairs == 4
    assert found.summary.startswith("c and d agree most: 95 of 100 times")


def test_agreeing_with_nearly_everyone_means_little(sqlite_site, view):
    lopsided = votes_by(lambda draw, p, s: p < 2 or draw.random() < 0.95, 20, 20)
    contested = votes_by(lambda draw, p, s: s % 2 if p < 2 else draw.random() < 0.5, 20, 20)
    sqlite_site.record(lopsided, team="lopsided")
    sqlite_site.record(contested, team="contested")

    def twins(team):
        found = view(sqlite_site, "alignment", team, person="p0", limit=200).most_like_you
        return next(pair for pair in found if pair.people == ["p0", "p1"])

    easy, hard = twins("lopsided"), twins("contested")

    assert easy.agreed == hard.agreed == 20
    assert (easy.beyond_chance, hard.beyond_chance) == (False, True)
    assert easy.low < 0 < 0.5 < hard.low


def test_what_is_expected_is_how_often_the_others_agree(sqlite_site, view):
    sqlite_site.record(coin_flips(40, 6))
    taken = {(row["person"], row["scenario"]): row["choice"] for row in coin_flips(40, 6)}
    [pair] = view(sqlite_site, "alignment", limit=1).most_aligned
    others = sorted({person for person, _ in taken} - set(pair.people))

    agreeing = [
        taken[a, f"s{s}"] == taken[b, f"s{s}"]
        for s in range(6)
        for a in others
        for b in others
        if a < b
    ]

    assert pair.expected == pytest.approx(6 * sum(agreeing) / len(agreeing), abs=0.06)


@pytest.mark.parametrize("people", [3, 8, 50])
def test_in_a_random_team_no_pair_stands_out(sqlite_site, view, people):
    sqlite_site.record(coin_flips(people, 20))

    found = view(sqlite_site, "alignment")

    assert found.pairs == people * (people - 1) // 2
    assert not any(pair.beyond_chance for pair in found.most_aligned + found.most_divergent)
    assert found.summary.endswith("That could be chance.")


def test_a_key_is_told_who_is_most_like_its_person(sqlite_site):
    sqlite_site.record(two_camps(8, 20))

    like = sqlite_site.http(sqlite_site.key("p3")).get("/team/crew/alignment?limit=3").json()

    assert {tuple(p["people"]) for p in like["most_like_you"]} == {
        ("p3", f"p{n}") for n in (1, 5, 7)
    }


def in_categories(sizes):
    """p0 and p1 agree on money and on nothing else. A quarter holds six scenarios."""
    draw, rows = random.Random(0), []
    for n, category in enumerate(c for c, size in sizes.items() for _ in range(size)):
        first = draw.random() < 0.5
        says = [first, first == (category == "Money"), *(draw.random() < 0.5 for _ in range(4))]
        rows += [
            vote(f"p{p}", f"s{n}", "Yes" if yes else "No", n // 6 * 24 * 92, category=category)
            for p, yes in enumerate(says)
        ]
    return rows


def test_by_category_and_by_quarter(site, view):
    site.record(in_categories({"Money": 12, "Hiring": 12}))

    money, hiring = (view(site, "alignment", category=name) for name in ("money", "Hiring"))
    spring = view(site, "alignment", quarter="2025q2")

    assert pairs(money.most_aligned)[0] == ("p0p1", 12, 12)
    assert pairs(hiring.most_divergent)[0] == ("p0p1", 0, 12)
    assert ("p0p1", 6, 6) in pairs(spring.most_aligned)
    assert (money.categories, len(money.quarters)) == (["Hiring", "Money"], 4)
    assert spring.summary.startswith("In 2025-Q2: ")
    assert spring.pairs == 15


@pytest.mark.parametrize("name", ["alignment", "voice", "fault-lines"])
@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"category": "Rare"}, "needs 5 people and 5 scenarios.*These have enough: Money"),
        ({"category": "Private"}, "needs 5 people"),
        ({"category": "absent"}, "needs 5 people"),
        ({"quarter": "2031-Q1"}, "needs 5 people"),
        ({"quarter": "2025-03"}, "write the quarter as in"),
        ({"quarter": "2025-Q1", "category": "Money"}, "a category or a quarter"),
    ],
)
def test_a_filter_that_could_isolate_a_vote_is_refused(sqlite_site, view, name, asked, cause):
    private = pair_votes(("p0", "p1"), 6, 6, category="Private")
    sqlite_site.record(in_categories({"Money": 6, "Rare": 4}) + private)

    with pytest.raises(Invalid, match=cause):
        view(sqlite_site, name, **asked)


@pytest.mark.parametrize(
    "sizes",
    [
        {"Money": 12, "Rare": 1},  # The total minus Money would reveal Rare.
        {"Money": 12, "Hiring": 18, "Rare": 1},  # The total minus both would reveal Rare.
    ],
)
def test_no_difference_of_two_counts_isolates_a_vote(sqlite_site, view, sizes):
    sqlite_site.record(in_categories(sizes))

    found = view(sqlite_site, "alignment", category="Money", person="p0")

    assert found.most_aligned == found.most_divergent == found.most_like_you == []
    assert "could reveal how someone voted" in found.summary


def test_nor_does_a_quarter_less_its_categories(sqlite_site, view):
    sqlite_site.record(in_categories({"Money": 5, "Hiring": 13}))

    assert view(sqlite_site, "alignment", quarter="2025-Q1", person="p0").most_like_you == []
    assert view(sqlite_site, "alignment", category="Money", person="p0").most_like_you
