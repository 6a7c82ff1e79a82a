import pytest

from sync_hermes.api import skills as api
from sync_hermes.api.profiles import DISPUTE_SIGNAL
from sync_hermes.hosts.skill import PROFILE, install
from tests.support.a2a import Agent, data_in, new_home, orchestrator
from tests.support.samples import CAUTIOUS, THRIFTY, rows_of
from tests.support.skills import skill_text

OWN = skill_text("sync-profile")


@pytest.fixture
def owner(sqlite_owner):
    sqlite_owner.put("sync-profile", OWN)
    return sqlite_owner


def thumbs_down(owner, *comments):
    agent = owner.site.http(owner.site.key("member"))
    for comment in comments:
        read = agent.get("/profile").json()["read_id"]
        agent.post("/feedback", json={"read_id": read, "useful": False, "comment": comment})


def suggest(owner, **arguments):
    return owner.call(api.SUGGEST_UPDATE, **arguments)


def test_one_remark_or_two_opposite_ones_teach_no_rule(owner):
    thumbs_down(owner, "Too long.")
    assert suggest(owner).status == "none"

    thumbs_down(owner, "Far too wordy.", "Too short.", "More detail, please.")
    assert [one.rule[:23] for one in suggest(owner).lessons] == ["Avoid what they faulted"]


@pytest.mark.parametrize(
    ("learns", "locked", "status"),
    [(False, False, "proposed"), (True, True, "proposed"), (True, False, "applied")],
)
def test_it_is_applied_only_where_unlocked_and_opted_in(owner, learns, locked, status):
    thumbs_down(owner, "Too long.", "Could be shorter.")
    owner.call(api.SET_SKILL_LEARNING, "sync-profile", learns=learns)
    owner.call(api.LOCK_SKILL if locked else api.UNLOCK_SKILL, "sync-profile")

    assert suggest(owner, dry_run=True).status == "dry_run"
    made = suggest(owner)

    [lesson] = made.lessons
    assert (made.status, f"+- {lesson.rule}" in made.diff) == (status, True)
    assert lesson.evidence == '2 of their last 2 comments: "Could be shorter.", "Too long."'
    text = owner.get("sync-profile").files["SKILL.md"]
    assert (text.startswith(OWN), lesson.rule in text) == (True, status == "applied")
    assert suggest(owner).proposal == made.proposal
    assert owner.get("sync-profile").version == 1 + (status == "applied")


def test_a_rejected_suggestion_is_not_made_again(owner):
    thumbs_down(owner, "Too vague.", "Just pick one.")
    owner.call(api.REJECT_PROPOSAL, "sync-profile", id=suggest(owner).proposal)

    assert (suggest(owner).status, owner.proposals()) == ("none", [])


def test_the_orchestrator_suggests_from_a_change_in_the_profile_and_takes_it_back(owner, tmp_path):
    site = owner.site
    site.record(
        rows_of("member", THRIFTY, "a", decided_at="2024-01-10") + rows_of("member", CAUTIOUS, "b")
    )
    owner.call(api.SET_SKILL_LEARNING, "sync-profile", learns=True)

    with orchestrator(new_home(site, tmp_path / "orchestrator")) as url:
        made = data_in(Agent(url, site.key("member")).use("suggest_skill_update"))["result"]

    assert "+- Give more weight to safety" in made["diff"]
    latest = owner.log("sync-profile")[-1]
    assert (latest.author, "They cite caution in" in latest.reason) == ("orchestrator", True)
    site.operator.call(DISPUTE_SIGNAL, person="member", signal="caution")
    assert "-- Give more weight to safety" in suggest(owner).diff


def test_what_a_skill_has_learned_survives_an_install(owner, tmp_path):
    owner.put("sync-profile", PROFILE.text())
    thumbs_down(owner, "Too long.", "Could be shorter.")
    owner.call(api.APPROVE_PROPOSAL, "sync-profile", id=suggest(owner).proposal)
    learned = owner.get("sync-profile").files["SKILL.md"]
    install(tmp_path)
    PROFILE.path_in(tmp_path).write_text(learned, "utf-8")

    assert install(tmp_path) == []
    assert PROFILE.path_in(tmp_path).read_text("utf-8") == learned != PROFILE.text()
