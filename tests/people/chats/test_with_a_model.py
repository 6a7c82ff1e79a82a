"""`learn` with a scripted model. This tests the plumbing and our checks, not a model's reading."""

import json

import pytest

from sync_hermes.api.personal_data import ERASE_PERSON
from tests.support.chats import (
    KEY,
    LEASE,
    MARKER,
    POSTGRES,
    VAN,
    drafts_of,
    export_of,
    finds_each_passage,
    learn_offline,
    lines_of,
    words_in,
)
from tests.support.scripted_model import cut_off, scripted_model, text_of
from tests.support.site import command, command_json

ADVICE = "You could sell it to a dealer this week and rent one whenever you need to."
SOUND = {
    "passage": 1,
    "question": "Keep the van?",
    "options": ["Keep", "Sell"],
    "choice": "Sell",
    "quote": VAN,
    "weight": 3,
}
SUPPLIERS = [
    [f"I've decided to hire supplier {n}, because they were on time in {2000 + n}"]
    for n in range(45)
]


@pytest.fixture
def model(sqlite_site, monkeypatch):
    with scripted_model() as model:
        monkeypatch.setenv("SYNC_LLM_URL", f"http://127.0.0.1:{model.port}/v1")
        monkeypatch.setenv("SYNC_LLM_MODEL", "scripted")
        model.otherwise = finds_each_passage
        yield model


@pytest.fixture
def export(tmp_path):
    return tmp_path / "export.zip"


def learn(path, *flags):
    return command_json("learn", path, "--person", "member", "--yes", *flags)


def answer(*decisions, taken_back=()):
    return json.dumps({"decisions": decisions, "reversed": taken_back})


def test_nothing_is_sent_until_the_person_has_seen_how_much_and_to_whom(sqlite_site, model, export):
    words = ("learn", export_of(export, [VAN]), "--person", "member")

    refused, offline = command(*words, "--reader", "llm", check=False), command(*words)

    assert (refused.returncode, model.requests, words_in(sqlite_site)) == (1, [], {VAN})
    for said in (refused.stderr, offline.stderr):
        assert all(
            part in said for part in ("1 passage", "characters", "scripted at 127.0.0.1", "--yes")
        )


def test_the_model_gets_likely_passages_and_no_secret(model, export):
    chat = [f"Is {KEY} a good key?", f"Do not share {KEY}. {ADVICE}", f"{VAN} The key is {KEY}."]

    learn(export_of(export, chat, [f"What is the capital of Peru, {MARKER}?", "Lima."]))

    [request] = model.requests
    assert [(one["text"], one["assistant"]) for one in lines_of(request)] == [
        (f"{VAN} […]", f"[…] {ADVICE}")
    ]
    assert KEY not in text_of(request)
    assert MARKER not in text_of(request)


@pytest.mark.parametrize(
    "fault",
    [
        {"quote": ADVICE},
        {"quote": "I sold the van since it was dear."},
        {"quote": f"{VAN} […]"},
        {"passage": 2},
        {"question": ADVICE},
        {"choice": f"Use {KEY}"},
        {"question": ""},
    ],
)
def test_a_finding_that_fails_a_check_is_not_filed(sqlite_site, model, export, fault):
    model.script = [answer(SOUND | fault)]

    report = learn(export_of(export, ["What now?", ADVICE, f"{VAN} My password is hunter2hunter."]))

    assert (report["refused"], drafts_of(sqlite_site)) == (1, [])


def test_a_quote_keeps_the_start_of_its_sentence(sqlite_site, model, export):
    model.script = [answer(SOUND | {"quote": "SIGN the five-year lease"})]

    learn(export_of(export, [f"Thanks. {LEASE}"]))

    assert words_in(sqlite_site) == {"I've decided not to sign the five-year lease"}


def test_a_models_draft_replaces_the_offline_one_and_its_verdict_stands(sqlite_site, model, export):
    learn_offline(export_of(export, [VAN], [LEASE]))
    model.script = [answer(SOUND)]

    learn(export)
    learn_offline(export)

    [draft] = drafts_of(sqlite_site)
    assert (draft.question, draft.options, draft.choice) == (
        "Keep the van?",
        ["Keep", "Sell"],
        "Sell",
    )


def test_a_run_that_fails_goes_on_where_it_stopped_and_then_sends_nothing(
    sqlite_site, model, export
):
    export_of(export, *SUPPLIERS)
    model.script = [finds_each_passage, 401]

    failed = command("learn", export, "--person", "member", "--yes", check=False)
    assert (failed.returncode, "25 passages went unread" in failed.stderr) == (1, True)
    assert len(drafts_of(sqlite_site)) == 20
    model.requests = []

    assert (learn(export)["filed"], learn(export)["filed"]) == (25, 0)
    assert sum("passage" in line for one in model.requests for line in lines_of(one)) == 25


def test_a_bad_answer_costs_only_its_own_passages_and_a_long_one_is_halved(
    sqlite_site, model, export
):
    model.script = ["I cannot say.", cut_off("{")]

    failed = command(
        "learn", export_of(export, *SUPPLIERS), "--person", "member", "--yes", check=False
    )

    assert "20 passages went unread" in failed.stderr
    assert (len(drafts_of(sqlite_site)), learn(export)["filed"]) == (25, 20)


def test_the_model_may_take_back_an_earlier_draft_and_no_later_one(sqlite_site, model, export):
    other = "We're going with SQLite for the booking app, because it needs no server."

    def reverses_each_draft(request):
        drafts = [line["draft"] for line in lines_of(request) if "draft" in line]
        assert drafts
        return json.dumps(json.loads(finds_each_passage(request)) | {"reversed": drafts})

    learn(export_of(export, ["Hello there."], [POSTGRES]))
    model.otherwise = reverses_each_draft

    assert learn(export_of(export, [other.replace("SQLite", "MySQL")]))["withdrawn"] == 0
    assert learn(export_of(export, ["Hello there."], ["Hello again."], [other]))["withdrawn"] == 2
    assert words_in(sqlite_site) == {other}


def test_a_reversal_that_was_read_first_goes_with_what_it_reverses(model, export, tmp_path):
    reversal = "I've changed my mind about selling the van. Scratch that plan."
    model.script = [answer()]
    learn(later := export_of(tmp_path / "later.zip", ["Hello there."], [reversal], [LEASE]))

    learn(export_of(export, [VAN]), later)

    assert [one["text"] for one in lines_of(model.requests[-1])] == [VAN, reversal]


def test_a_model_may_find_what_was_taken_for_reversed_offline(sqlite_site, model, export):
    learn_offline(export_of(export, [VAN]))
    export_of(export, [VAN, "Here is an ad.", "Scratch that, I take it back."])
    assert learn_offline(export)["withdrawn"] == 1
    model.script = [answer(SOUND)]

    learn(export)

    assert words_in(sqlite_site) == {VAN}


def test_reading_one_history_again_leaves_the_others_read(model, export, tmp_path):
    learn(export_of(export, [VAN]))
    learn(export_of(tmp_path / "other.zip", [LEASE]), "--again")
    learn(export)

    assert len(model.requests) == 2


def test_no_code_and_no_end_of_a_password_is_sent_as_context(model, export):
    password = "Your password is correct horse battery staple."
    replies = [f"{password} {'So it goes. ' * 47}Bye.", "Set:\n```\nADMIN=swordfish\n```"]

    learn(export_of(export, ["Hello.", replies[0], VAN], ["Hello.", replies[1], LEASE]))

    [request] = model.requests
    assert [word in text_of(request) for word in ("Bye", "staple", "swordfish")] == [1, 0, 0]


def test_a_chat_in_another_language_goes_to_the_model(sqlite_site, model, export):
    said = [
        "Wir bleiben bei der alten Bank, weil die neue keine Filiale hat.",
        "我决定不买这套房子了，因为贷款压力太大。",
    ]

    assert learn_offline(export_of(export, *([one] for one in said)))["filed"] == 0
    learn(export)

    assert words_in(sqlite_site) == set(said)


def test_after_an_erasure_no_word_is_left_and_all_is_read_anew(sqlite_site, model, export):
    learn(export_of(export, [VAN]))

    sqlite_site.operator.call(ERASE_PERSON, person="member", confirm="member")

    files = [one for one in sqlite_site.settings.home.rglob("*") if one.is_file()]
    assert not any(b"sell the van" in one.read_bytes() for one in files)
    assert learn(export)["filed"] == 1
