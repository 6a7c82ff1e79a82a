import pytest

from sync_hermes.api.choices import DELETE_CHOICE, LIST_CHOICES
from sync_hermes.api.profiles import (
    DISPUTE_SIGNAL,
    LIST_CORRECTIONS,
    UNDO_CORRECTION,
    WITHDRAW_QUOTE,
)
from sync_hermes.core.errors import Invalid, NotFound
from tests.support.profiles import established, figures, signal
from tests.support.samples import CAUTIOUS, THRIFTY, row, rows_of
from tests.support.site import command, command_json

ROWS = rows_of("member", CAUTIOUS, category="Rigging") + rows_of("frugal", THRIFTY)
REGRETTED = CAUTIOUS[1]


def withdraw(site, quote=REGRETTED):
    return site.operator.call(WITHDRAW_QUOTE, person="member", quote=quote)


def corrections(site):
    return site.operator.call(LIST_CORRECTIONS, person="member").corrections


def delete_choice_in(site, scenario):
    listed = site.operator.call(LIST_CHOICES, person="member").choices
    site.operator.call(DELETE_CHOICE, id=next(c.id for c in listed if c.scenario == scenario))


def test_a_disputed_signal_leads_nowhere_until_the_dispute_is_taken_back(site):
    site.record(ROWS)
    before = site.profile("member")

    made = site.operator.call(DISPUTE_SIGNAL, person="member", signal="Caution", note="Zanzibar")
    site.record([*ROWS, row("frugal", "more", rationale=CAUTIOUS[0])])
    delete = site.operator.call(LIST_CHOICES, person="frugal").choices[0]
    site.operator.call(DELETE_CHOICE, id=delete.id)

    profile = site.profile("member", situation="Rigging")
    assert (established(before), before.patterns[0].signal) == (["caution"], "caution")
    assert (established(profile), signal(profile, "caution").disputed) == ([], True)
    assert "caution" not in [*profile.situation.signals, *(one.signal for one in profile.patterns)]
    assert profile.context_block.count("caution") == 1
    assert "disputes being described by caution" in profile.context_block
    assert "Zanzibar" not in profile.model_dump_json() + str(site.sql("SELECT * FROM audit_log"))
    assert corrections(site) == [made]

    site.operator.call(UNDO_CORRECTION, id=made.id)

    assert figures(site.profile("member")) == figures(before)


def test_a_withdrawn_quote_is_as_if_it_was_never_said_to_the_person_and_to_teammates(site):
    silent = site.beside(tenant="silent")
    silent.record([{**one, "rationale": one["rationale"].replace(REGRETTED, "")} for one in ROWS])
    site.record(ROWS)
    before = site.profile("member")

    made = withdraw(site, "without a BACKUP plan")
    site.record(ROWS)

    assert (made.quote, made.scenarios) == (REGRETTED, ["s1"])
    for person, situation in (("member", None), ("member", "Plan s1?"), ("frugal", None)):
        got, wanted = (one.profile(person, situation=situation) for one in (site, silent))
        assert (figures(got), got.situation) == (figures(wanted), wanted.situation)
    assert withdraw(site) == made

    site.operator.call(UNDO_CORRECTION, id=made.id)

    assert figures(site.profile("member")) == figures(before)


def test_saying_it_again_or_deleting_one_copy_does_not_bring_a_quote_back(site):
    site.record(rows_of("member", [REGRETTED, REGRETTED]))
    withdraw(site)

    site.record([row(scenario="later", rationale=REGRETTED.replace("backup", "fallback"))])
    delete_choice_in(site, "s0")

    assert site.profile("member").reasons_count == 0
    assert [one.scenarios for one in corrections(site)] == [["s1", "later"]]


def test_a_withdrawal_keeps_no_words_that_the_choice_has_lost(site):
    site.record(rows_of("member", CAUTIOUS[:3]))
    for quote in CAUTIOUS[:3]:
        withdraw(site, quote)
    mended = CAUTIOUS[2].replace("closed", "fixed")

    delete_choice_in(site, "s0")
    site.record([row("member", "s1", rationale=THRIFTY[0]), row("member", "s2", rationale=mended)])

    assert not any(quote in site.dump() for quote in CAUTIOUS[:3])
    assert [one.quote for one in corrections(site)] == [mended]
    assert signal(site.profile("member"), "caution").reasons == 0


@pytest.mark.parametrize(
    ("rationale", "vessel"),
    [
        ("Fine. My uncle Zebedee painted the old boat green.", "boat"),
        ("<p>My uncle <b>Zebedee</b> painted the old boat green.</p>", "boat"),
        ("My uncle Zebedee painted the old barge green. Fine.", "barge"),
    ],
)
def test_a_withdrawal_of_words_with_no_signal_follows_them(sqlite_site, rationale, vessel):
    said = "My uncle Zebedee painted the old boat green."
    sqlite_site.record([row("member", "s0", rationale=said)])
    withdraw(sqlite_site, said)

    sqlite_site.record([row("member", "s0", rationale=rationale)])

    assert [one.quote for one in corrections(sqlite_site)] == [said.replace("boat", vessel)]


def test_a_withdrawal_goes_once_its_words_are_only_quoted_from_someone_else(sqlite_site):
    sqlite_site.record([row("member", "s0", rationale=REGRETTED)])
    withdraw(sqlite_site)

    sqlite_site.record([row("member", "s0", rationale=f"> {REGRETTED}\n\nI disagree.")])

    assert corrections(sqlite_site) == []


def test_what_cannot_be_corrected_is_refused_with_the_fix(sqlite_site):
    sqlite_site.record(ROWS)

    with pytest.raises(Invalid, match="Name one of: consequences"):
        sqlite_site.operator.call(DISPUTE_SIGNAL, person="member", signal="bravery")
    with pytest.raises(Invalid, match="Give more of the one"):
        withdraw(sqlite_site, "risk")
    with pytest.raises(Invalid, match="empty"):
        withdraw(sqlite_site, '""')
    with pytest.raises(NotFound, match="Copy one from the profile"):
        withdraw(sqlite_site, THRIFTY[0])


def test_a_person_corrects_their_profile_from_the_command_line(sqlite_site):
    sqlite_site.record(ROWS)
    env = {"SYNC_URL": sqlite_site.url, "SYNC_API_KEY": sqlite_site.key("member", human=True)}

    made = command_json("correction", "dispute", "--signal", "caution", env=env)
    command("correction", "withdraw", "member", "--quote", REGRETTED)

    assert " disputed" in command("profile", env=env).stdout
    command("correction", "undo", made["id"], env=env)
    listed = command("correction", "list", env=env).stdout
    assert REGRETTED in listed
    assert made["id"] not in listed
