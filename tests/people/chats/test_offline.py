"""`learn --reader offline`, on made-up chats."""

from datetime import UTC, datetime

import pytest

from sync_hermes.api.access import ADD_MEMBER, LIST_MEMBERS
from sync_hermes.api.drafts import CONFIRM_DRAFT, DISCARD_DRAFT, FILE_DRAFT, KEPT_DAYS, MOST_PENDING
from sync_hermes.api.ledger.waiting import GET_WAITING
from tests.support.chats import (
    DAY,
    FRIDAYS,
    KEY,
    LEASE,
    MARKER,
    POSTGRES,
    VAN,
    drafts_of,
    export_of,
    export_zip,
    learn_offline,
    words_in,
)
from tests.support.site import command

TO_SQLITE = (
    "I've changed my mind, we're using SQLite for the booking app instead. It needs no server."
)


@pytest.fixture
def export(tmp_path):
    return tmp_path / "export.zip"


def test_a_draft_has_their_question_their_choice_their_words_and_the_date(site, export):
    asked = "Should the booking app use Postgres or SQLite?"
    export_of(export, [asked, "Either would do.", f"Thanks, that helps. {POSTGRES} What is next?"])

    assert learn_offline(export)["filed"] == 1

    [draft] = drafts_of(site)
    assert (draft.question, draft.rationale) == (asked, POSTGRES)
    assert draft.choice == "We're going with Postgres for the booking app"
    made = site.operator.call(CONFIRM_DRAFT, id=draft.id).recorded
    assert made.decided_at == datetime(2026, 3, 14, 12, 0, 2, tzinfo=UTC)


def test_a_question_names_no_piece_of_a_phrase(sqlite_site, export):
    learn_offline(export_of(export, [LEASE], [VAN]))

    questions = {draft.question for draft in drafts_of(sqlite_site)}
    assert questions == {"What did I decide?", "What did I decide about the van?"}


def test_only_what_the_person_decided_is_filed(sqlite_site, export):
    export_of(
        export,
        ["What would you do?", VAN],
        ["What if I decided to sell the van, because it costs too much?"],
        ["Suppose we went with Postgres, because it is free. What would break?"],
        ["My brother has decided to sell his van, because it costs too much."],
        [f"Here is the email from Tom:\n\nGood news.\n\n{VAN}"],
        [f"Proofread this for me. {'It was a long and a wet year for us all. ' * 20}{VAN}"],
        [f"Proofread this please\n\n{VAN}"],
        [f"{VAN}\n\nCan you make this sound friendlier?"],
        [f"Hi Ann,\n\n{VAN}\n\nTom"],
        [f"From: Tom\nSubject: the van\n\n{VAN}"],
        [f"> {VAN}\n\nIs he right?"],
        [f"```\n{VAN}\n```"],
        [f'Tom said "{VAN}"'],
        [f"Tom said '{VAN}'"],
        ["Suggest a line.", f"Try this. {VAN}", VAN],
        ["Suggest another line.", VAN.replace("sell the van", "**sell the van**"), VAN],
        [f"Got this from Anna today. {VAN} How do I answer?"],
        ["Let's role-play. You are a banker and I am a courier.", "Go on.", VAN],
        ["I'll go with the second wording, because it is shorter."],
        [f"> {VAN}\n\n{FRIDAYS}"],
    )
    for number in range(2):  # The second run has the first one's drafts to compare.
        filed = learn_offline(export)["filed"]
        assert (words_in(sqlite_site), filed) == ({FRIDAYS}, 1 - number)


def test_a_lasting_decision_needs_no_reason(sqlite_site, export):
    lasting = {"I've decided to quit my job.", "We decided to move to Leeds."}
    passing = {"I've decided to have soup.", "I decided to use your second sentence."}
    passing.add("Jo can't help, she's decided to move to Leeds.")

    learn_offline(export_of(export, *([one] for one in sorted(lasting | passing))))

    assert words_in(sqlite_site) == lasting


def test_a_greeting_a_date_or_a_word_for_a_secret_hides_no_decision(sqlite_site, export):
    said = {
        "We've decided to pin numpy to 1.26, because the new one breaks our build.",
        "I've decided to use that password manager because it is open source.",
        "We've decided to cap the token budget at 4000, because the bill doubled.",
        "We've decided to move the launch to 2026-04-01 09:00, because the audit is late.",
    }
    greeted = [[f"Hi Claude,\n\n{VAN}"], [f"Okay so,\n\n{LEASE}"]]

    learn_offline(export_of(export, *greeted, *([one] for one in sorted(said))))

    assert words_in(sqlite_site) == {*said, VAN, LEASE}


def test_a_secret_is_not_filed(sqlite_site, export):
    secrets = [KEY, "password\xa0is correct horse", "card 4111 1111 1111 1111", "PIN is 4821"]
    secrets += ["pw as bluefish42", "login admin / Hunter2!xyz", "DB_PASS=swordfish"]
    within = [f"I've decided to use Stripe, because their {one} already works." for one in secrets]
    export_of(export, *([one] for one in within), [f"{VAN} The {secrets[1]}."])

    learn_offline(export)

    assert words_in(sqlite_site) == {VAN}


def test_the_rest_of_the_chat_reaches_neither_the_service_nor_a_log(sqlite_site, export, caplog):
    sqlite_site.agent("member")
    key = sqlite_site.key("member", human=True)
    chat = [f"Hello from {MARKER}.", f"Hello, {MARKER}.", f"{VAN} My locker is {MARKER}.", MARKER]
    env = {"SYNC_URL": sqlite_site.url, "SYNC_API_KEY": key, "SYNC_LOG_LEVEL": "info"}
    caplog.set_level("DEBUG")

    done = command("learn", export_of(export, chat), "--reader", "offline", env=env)

    assert words_in(sqlite_site) == {VAN}
    kept = b"".join(
        one.read_bytes() for one in sqlite_site.settings.home.rglob("*") if one.is_file()
    )
    assert b"sell the van" in kept
    assert MARKER not in f"{kept} {caplog.text} {done.stdout} {done.stderr}"


@pytest.mark.parametrize(
    ("chats", "standing"),
    [
        ([[POSTGRES, "Fine.", TO_SQLITE]], ["SQLite"]),
        ([[POSTGRES], [VAN], [TO_SQLITE]], ["SQLite", "van"]),
        ([[VAN], [POSTGRES, "Fine.", "Scratch that, I take it back."]], ["van"]),
        ([[VAN, "Here is an ad.", "Scratch that, make the ad shorter."]], ["van"]),
        ([[VAN, "Here is an ad.", "Never mind, forget it. I'll write it myself."]], ["van"]),
        (
            [
                [f"We've decided to open an office in {city}, because our clients are there."]
                for city in ("Berlin", "Lisbon")
            ],
            ["Berlin", "Lisbon"],
        ),
    ],
)
def test_a_later_reversal_wins(sqlite_site, export, chats, standing):
    learn_offline(export_of(export, *chats))

    choices = [draft.choice for draft in drafts_of(sqlite_site)]
    assert len(choices) == len(standing)
    assert all(any(word in one for one in choices) for word in standing)


def test_a_reversal_in_another_export_removes_the_draft_for_good(sqlite_site, export, tmp_path):
    learn_offline(export_of(export, [POSTGRES]))

    later = learn_offline(export_of(tmp_path / "later.zip", ["Hello there, again."], [TO_SQLITE]))

    assert (later["filed"], later["withdrawn"], learn_offline(export)["filed"]) == (1, 1, 0)
    assert ["SQLite" in draft.choice for draft in drafts_of(sqlite_site)] == [True]


def test_a_later_export_adds_only_what_is_new_even_after_a_year(sqlite_site, export):
    learn_offline(export_of(export, [POSTGRES], [VAN]))
    kept, dropped = drafts_of(sqlite_site)
    sqlite_site.operator.call(CONFIRM_DRAFT, id=kept.id, choice="Mine", rationale="Reworded.")
    sqlite_site.operator.call(DISCARD_DRAFT, id=dropped.id)
    sqlite_site.clock.advance(12 * KEPT_DAYS * DAY)
    sqlite_site.agent("teammate").call(FILE_DRAFT, question="Go?", choice="Go", rationale="Now.")

    later = learn_offline(export_of(export, [POSTGRES], [VAN], [LEASE]))

    assert (later["filed"], later["known"], later["waiting"]) == (1, 2, 1)


def test_a_dropped_draft_does_not_come_back_from_a_later_chat(sqlite_site, export):
    learn_offline(export_of(export, [VAN]))
    sqlite_site.operator.call(DISCARD_DRAFT, id=drafts_of(sqlite_site)[0].id)

    assert learn_offline(export_of(export, [VAN], [VAN]))["waiting"] == 0


def test_a_teams_name_makes_no_new_owner_of_it(sqlite_site, export):
    words = ("learn", export_of(export, [VAN]), "--reader", "offline", "--person", "work")
    sqlite_site.operator.call(ADD_MEMBER, team="work", person="member")

    assert "a team is" in command(*words, check=False).stderr
    assert sqlite_site.operator.call(LIST_MEMBERS, team="work").total == 1


def test_what_the_agent_filed_from_the_same_words_is_not_filed_again(sqlite_site, export):
    sqlite_site.agent("member").call(FILE_DRAFT, question="Sell it?", choice="Sell", rationale=VAN)

    assert learn_offline(export_of(export, [VAN]))["known"] == 1
    assert len(drafts_of(sqlite_site)) == 1


def test_hundreds_of_drafts_wait_as_one_item_and_leave_the_agent_its_room(sqlite_site, export):
    bare = "I've decided to sell the house."
    many = [
        f"I've decided to hire supplier {n}, because they delivered on time {n} times."
        for n in range(250)
    ]
    agent = sqlite_site.agent("member")

    assert learn_offline(export_of(export, *([one] for one in [bare, *many])))["filed"] == 251
    heard = agent.call(FILE_DRAFT, question="Go?", choice="Go", rationale="It is time.")

    drafts = drafts_of(sqlite_site)
    assert len(drafts) > 4 * MOST_PENDING
    assert (drafts[0].id, drafts[-1].rationale) == (heard.id, bare)
    texts = [item.text for item in agent.call(GET_WAITING).items]
    assert (len(texts), any("251 drafts from your chats" in one for one in texts)) == (2, True)


def test_without_a_path_it_names_what_is_here_and_reads_nothing_unasked(sqlite_site, tmp_path):
    assert "No chat history" in command("learn", "--person", "member", check=False).stderr
    (tmp_path / "downloads").mkdir()
    (tmp_path / "downloads" / "broken.zip").write_bytes(b"PK\x03\x04")
    misnamed = export_zip(tmp_path / "downloads" / "misnamed.zip", {"é.txt": b""})
    misnamed.write_bytes(misnamed.read_bytes().replace("é".encode(), b"\xff\xff"))
    export_zip(tmp_path / "downloads" / "empty.zip", {"conversations.json": []})
    export = export_of(tmp_path / "downloads" / "a1b2.zip", [VAN])

    assert f"learn {export}" in command("learn", "--person", "member").stdout
    assert "van" not in sqlite_site.dump()
    command("learn", "--person", "member", "--yes")
    assert words_in(sqlite_site) == {VAN}
