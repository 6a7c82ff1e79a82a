import csv
import io

import pytest
from markdown_it import MarkdownIt

from sync_hermes.api.decisions import (
    AMEND_DECISION,
    ENTER_DECISION,
    EXPORT_DECISIONS,
    QUERY_HISTORY,
    TAG_OUTCOME,
)
from sync_hermes.core.errors import Conflict, Invalid, NotFound
from tests.support.meetings import DESIGNER, MEETING, captured, logged
from tests.support.site import call_tool, command, command_json

DAY = 86_400


def enter(site, text, **details):
    return site.operator.call(ENTER_DECISION, team="crew", text=text, **details)


def amend(site, decision, **changes):
    return site.operator.call(AMEND_DECISION, team="crew", id=decision.id, **changes)


def tag(site, decision, outcome, note=""):
    return site.operator.call(TAG_OUTCOME, team="crew", id=decision.id, outcome=outcome, note=note)


def asked(site, **filters):
    return [one.text for one in site.operator.call(QUERY_HISTORY, team="crew", **filters).decisions]


def test_an_amendment_keeps_what_was_there(crew):
    first = enter(crew, "Charge 10.", owner="theo", category="Pricing", objected_by=["A Guest"])

    amend(crew, first, text="Charge 12.", clear=["owner", "category"])
    now = amend(crew, first, text="Charge 12.")

    assert (now.text, now.owner, now.category, len(now.participants)) == (
        "Charge 12.",
        None,
        None,
        1,
    )
    [revision] = now.revisions
    assert [revision.before[name] for name in ("text", "owner")] == ["Charge 10.", "theo"]


def test_a_superseded_decision_stays_and_points_on(crew):
    old = enter(crew, "Charge 10.")
    new = enter(crew, "Charge 12.", supersedes=old.id)

    assert [(one.standing, one.superseded_by) for one in logged(crew, standing=None)] == [
        ("superseded", new.id),
        ("confirmed", None),
    ]
    with pytest.raises(Conflict, match="Both must be confirmed"):
        amend(crew, new, superseded_by=old.id)
    with pytest.raises(Invalid, match="itself"):
        amend(crew, new, superseded_by=new.id)
    with pytest.raises(NotFound):
        enter(crew, "Charge 14.", supersedes=999)
    assert len(logged(crew)) == 2


def test_a_candidate_has_no_outcome_until_it_is_confirmed(crew):
    captured(crew, transcript=MEETING, decisions=[{**DESIGNER, "confidence": 0.1}])
    [candidate] = logged(crew)
    assert "Left out: 1 candidate" in crew.operator.call(QUERY_HISTORY, team="crew").summary
    with pytest.raises(Conflict, match="is candidate"):
        tag(crew, candidate, "good")

    amend(crew, candidate, standing="confirmed", text="Hire a designer.")
    for outcome in ("too_early", "good", "good"):
        tagged = tag(crew, candidate, outcome)

    assert [one.outcome for one in tagged.outcomes] == ["too_early", "good"]
    assert asked(crew, outcome="good") == ["Hire a designer."]
    assert asked(crew, outcome="too_early") == []


def test_those_due_for_an_outcome(crew):
    today = crew.clock().date()
    enter(crew, "Old.", decided_on="2020-01-01")
    enter(crew, "Old, with time left.", decided_on="2020-01-01", due_on="2199-01-01")
    enter(crew, "Fresh.")
    enter(crew, "Fresh and due.", due_on=today)
    tag(crew, enter(crew, "Judged.", decided_on="2020-01-01"), "bad")
    tag(crew, enter(crew, "Put off.", decided_on="2020-01-01"), "too_early")
    assert asked(crew, due=True) == ["Fresh and due.", "Old."]

    crew.clock.advance(31 * DAY)

    assert asked(crew, due=True) == ["Fresh and due.", "Fresh.", "Put off.", "Old."]


def test_a_second_too_early_puts_it_off_again(crew):
    put_off = enter(crew, "Put off.", decided_on="2020-01-01")
    tag(crew, put_off, "too_early")
    crew.clock.advance(31 * DAY)
    assert asked(crew, due=True) == ["Put off."]

    assert len(tag(crew, put_off, "too_early").outcomes) == 2
    assert asked(crew, due=True) == []


def test_search_filters_and_paging(crew):
    price, hire, code = "Charge 12 euros a month.", "Recruit two engineers.", "Retire project XK-9."
    enter(crew, price, decided_on="2026-01-10", category="Sales", owner="theo")
    enter(crew, hire, decided_on="2026-02-10", rationale="We are short of hands.")
    enter(crew, code, decided_on="2026-03-10", objected_by=["THEO"])

    assert asked(crew, search="subscription price") == [price]
    assert asked(crew, search="hiring") == [hire]
    assert asked(crew, search="xk") == [code]
    assert asked(crew, search="penguins") == []
    assert asked(crew, since="2026-02-10", until="2026-03-09") == [hire]
    assert asked(crew, category="sales") == [price]
    assert asked(crew, participant="Theo") == [code, price]
    assert asked(crew, limit=1, offset=1) == [hire]


def test_a_members_agent_asks_and_another_teams_decision_is_not_found(crew):
    decision = enter(crew, "Charge 12 euros a month.", decided_on="2026-01-10")
    tag(crew, decision, "mixed")
    theirs = crew.member("owner", "owner", team="elsewhere")

    question = {"team": "crew", "search": "What did we decide about the monthly price?"}
    reply = call_tool(crew.url, crew.key("theo"), "sync_query_decision_history", question)

    assert reply.structured_content["summary"] == (
        '1 decision matches; the closest is "Charge 12 euros a month." (2026-01-10, outcome mixed).'
    )
    assert theirs.get(f"/team/elsewhere/decisions/{decision.id}").status_code == 404


def test_an_export_holds_no_formula_and_no_markup(sqlite_crew):
    enter(sqlite_crew, "=SUM(A1:A9)", rationale="fine;@cmd", owner="+44 20", category="-1")
    enter(sqlite_crew, "<img src=x> [click](https://example.com) **now**\n# Heading")

    table, page = (
        sqlite_crew.operator.call(EXPORT_DECISIONS, team="crew", format=name).content
        for name in ("csv", "markdown")
    )

    _, risky = csv.DictReader(io.StringIO(table))
    cells = [risky[name] for name in ("decision", "rationale", "owner", "category")]
    assert cells == ["'=SUM(A1:A9)", "fine;'@cmd", "'+44 20", "'-1"]
    html = MarkdownIt().render(page)
    assert not any(tag in html for tag in ("<img", "<a ", "<strong"))
    assert "[click](https://example.com) **now** # Heading" in html


def test_from_the_command_line(sqlite_crew):
    team = ("--team", "crew")
    made = command_json("decision", "add", "Charge 10.", *team, "--alternative", "Stay free")
    command("decision", "amend", made["id"], *team, "--owner", "theo")

    shown = command(
        "decision", "outcome", made["id"], "good", *team, "--note", "Sales held."
    ).stdout

    assert all(text in shown for text in ("Stay free", "Owner: theo", "good. Sales held."))
    assert "Charge 10." in command("decision", "list", *team).stdout
    assert command("decision", "list", *team, "--export", "csv").stdout.startswith('\ufeff"id"')
