import json

from sync_hermes.api.choices import LIST_CHOICES
from sync_hermes.api.drafts import CONFIRM_DRAFT, FILE_DRAFT
from tests.support.chats import FRIDAYS, LEASE, POSTGRES, VAN, drafts_of, export_of, learn_offline
from tests.support.scripted_model import scripted_model
from tests.support.site import command
from tests.support.terminal import answering

HEARD = {
    "question": "Which host?",
    "options": ["Acme", "Blot"],
    "choice": "Blot",
    "rationale": "Cheap.",
}


def test_one_key_keeps_edits_drops_or_skips_and_reflect_is_offered(sqlite_site, tmp_path):
    boat, cart = (VAN.replace("van", thing) for thing in ("boat", "cart"))
    learn_offline(
        export_of(
            tmp_path / "x.zip", *([one] for one in (POSTGRES, FRIDAYS, LEASE, VAN, boat, cart))
        )
    )
    first, second, third, _, fifth, _ = drafts_of(sqlite_site)
    answers = [
        *[("(1 of 6)", "d"), ("(2 of 6)", "u"), ("(1 of 6)", "k"), ("(2 of 6)", "k")],
        *[("(3 of 6)", "e"), ("Question", "\n"), ("Choice", "My way\n"), ("Why", "\n")],
        *[("(4 of 6)", "d"), ("(5 of 6)", "s"), ("(6 of 6)", "d"), ("the last", "u")],
        *[("(6 of 6)", "d"), ("the last", " "), ("propose principles?", "y\n")],
    ]

    with scripted_model() as model:
        model.otherwise = json.dumps({"principles": []})
        env = {"SYNC_LLM_URL": f"http://127.0.0.1:{model.port}/v1", "SYNC_LLM_MODEL": "scripted"}
        shown = answering("draft", "review", "member", answers=answers, env=env)

    made = sqlite_site.operator.call(LIST_CHOICES, person="member").choices
    assert {(one.choice, one.rationale) for one in made} == {
        (first.choice, first.rationale),
        (second.choice, second.rationale),
        ("My way", third.rationale),
    }
    assert (drafts_of(sqlite_site), len(model.requests)) == ([fifth], 1)
    assert "Kept 3 and dropped 2" in shown


def test_a_review_without_a_terminal_names_the_other_way(sqlite_site):
    assert "draft list" in command("draft", "review", "member", check=False).stderr


def test_an_edited_choice_leaves_no_stray_option_and_no_duplicate(sqlite_site):
    agent = sqlite_site.agent("member")

    sqlite_site.operator.call(CONFIRM_DRAFT, id=agent.call(FILE_DRAFT, **HEARD).id, choice="Bolt")

    assert "Blot" not in sqlite_site.dump()
    assert "Acme" in sqlite_site.dump()
    edited = HEARD | {"options": ["Acme", "Bolt"], "choice": "Bolt"}
    assert [agent.call(FILE_DRAFT, **one).state for one in (HEARD, edited)] == ["confirmed"] * 2


def test_setup_offers_the_chats_first_and_reviews_them(sqlite_site, tmp_path):
    (tmp_path / "downloads").mkdir()
    export_of(tmp_path / "downloads" / "export.zip", [VAN])
    answers = [("(chats, interview", "\n"), ("Read it?", "\n"), ("(1 of 1)", "k")]

    answering(
        "setup", "--person", "member", "--agent", "none", "--service", "none", answers=answers
    )

    assert sqlite_site.profile("member").choices_count == 1
