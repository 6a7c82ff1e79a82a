from collections import Counter

from sync_hermes.api.visibility import SET_NAMING
from tests.support.voting import coin_flips, two_camps, vote, votes_by


def cell_at(found, place):
    [cell] = [cell for cell in found.cells if [cell.x + 0.5, cell.y + 0.5] == place]
    return cell


def test_a_small_team_has_every_pair_and_the_alike_are_neighbours(site, view):
    site.record([*two_camps(11, 24), vote("a newcomer", "s0", "Yes", 0)])

    found, listed = view(site, "alignment-map"), view(site, "alignment", limit=200)

    assert len(found.pairs) == 55
    assert sorted(map(str, found.pairs)) == sorted(
        map(str, listed.most_aligned + listed.most_divergent)
    )
    *paired, last = found.names
    assert "".join(str(int(name[1:]) % 2) for name in paired) in ("00000011111", "11111000000")
    assert (last, found.cells, found.you) == ("a newcomer", [], None)


def test_a_pair_that_a_breakdown_holds_back_is_not_on_its_map(sqlite_site, view):
    rows = [
        row | {"category": "Rest" if row["scenario"] == "s0" else "Most"}
        for row in coin_flips(6, 8)
    ]
    sqlite_site.record(rows)

    found = view(sqlite_site, "alignment-map", category="Most")

    assert (found.pairs, found.names) == ([], [f"p{number}" for number in range(6)])
    assert "No pair is shown" in found.summary


def test_a_large_team_shows_its_camps_apart_and_nobody_alone_or_by_name(site, view):
    site.record([*two_camps(40, 24), vote("newcomer", "s0", "Yes", 0)])
    site.operator.call(SET_NAMING, person="p1", named=False)

    found = view(site, "alignment-map")

    assert (found.names, found.pairs, found.you) == ([], [], None)
    assert (found.people, found.placed, found.grid) == (41, 40, 10)
    assert found.explained[0] > 0.6 > 0.1 > found.explained[1]
    assert all(cell.people >= 3 and 0 <= cell.x < 10 and 0 <= cell.y < 10 for cell in found.cells)
    sides = Counter((c.camp, c.x < 5) for c in found.cells for _ in range(c.people))
    assert sides in ({("A", side): 20, ("B", not side): 20} for side in (True, False))
    for person in ("p0", "p1"):
        own = cell_at(found, view(site, "alignment-map", person=person).you)
        assert own.camp == view(site, "fault-lines", person=person).your_camp
    assert view(site, "alignment-map", person="newcomer").you is None


def test_the_thirteenth_person_turns_pairs_into_cells_even_if_unnamed(sqlite_site, view):
    rows = coin_flips(13, 12)
    sqlite_site.record([row for row in rows if row["person"] != "p12"])
    assert len(view(sqlite_site, "alignment-map").names) == 12

    sqlite_site.record(rows)
    sqlite_site.operator.call(SET_NAMING, person="p12", named=False)

    found = view(sqlite_site, "alignment-map")
    assert (found.names, found.placed) == ([], 13)
    assert {cell.camp for cell in found.cells} == {None}


def test_a_large_team_that_never_differs_has_no_map(sqlite_site, view):
    sqlite_site.record(votes_by(lambda *_: True, 14, 6))

    found = view(sqlite_site, "alignment-map", person="p0")

    assert (found.grid, found.cells, found.you) == (0, [], None)
    assert found.summary.startswith("There is no map yet")
