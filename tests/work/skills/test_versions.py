"""Versions, locks and proposals, through the HTTP routes."""

import base64
from concurrent.futures import ThreadPoolExecutor

import pytest

from sync_hermes.api import skills as api
from sync_hermes.api.operation import SERVICE_KEY_HEADER
from sync_hermes.api.orchestrators import REGISTER_ORCHESTRATOR
from sync_hermes.standalone.shared.skills.files import MAX_FILE_BYTES, MAX_FILES
from tests.support.skills import skill_text


def put(http, text, name="email", **more):
    return http.put(f"/skills/{name}", json={"files": {"SKILL.md": text}, "reason": "Why.", **more})


@pytest.fixture
def agent(owner):
    return owner.site.member("member", human=False)


@pytest.fixture
def person(owner):
    return owner.site.member("member")


def test_a_rollback_restores_every_byte_as_a_new_version_also_after_a_deletion(
    owner, agent, person
):
    first = {
        "files": {"SKILL.md": "\ufeffOne\r\n\ttwo ", "scripts/run.sh": "echo é", "empty.txt": ""},
        "binary": {"assets/logo.png": base64.b64encode(bytes(range(256))).decode()},
        "executable": ["scripts/run.sh"],
    }
    assert agent.put("/skills/email", json=first).json()["version"] == 1
    put(agent, "Other.")
    agent.put("/skills/email", json={"delete": True})
    assert agent.get("/skills/email").json()["deleted"]

    back = person.post("/skills/email/rollback", json={"version": 1}).json()

    now = agent.get("/skills/EMAIL").json()
    assert (back["version"], now["version"], now["locked"]) == (4, 4, False)
    assert {field: now[field] for field in first} == first
    assert [(one.author, one.deleted, one.restores) for one in owner.log("email")] == [
        ("agent", False, None),
        ("agent", False, None),
        ("agent", True, None),
        ("person", False, 1),
    ]
    assert person.post("/skills/email/rollback", json={"version": 9}).status_code == 404


def test_an_agents_change_to_a_locked_skill_is_a_proposal_and_nothing_else(owner, agent, person):
    put(agent, "Old.\n")
    person.post("/skills/email/lock")

    proposed = put(agent, "New.\n").json()

    assert (proposed["status"], "-Old.\n+New.\n" in proposed["diff"]) == ("proposed", True)
    assert put(agent, "New.\n").json()["proposal"] == proposed["proposal"]
    assert agent.put("/skills/email", json={"delete": True}).json()["status"] == "proposed"
    assert (owner.get("email").version, owner.get("email").files) == (1, {"SKILL.md": "Old.\n"})
    assert [item["kind"] for item in agent.get("/waiting").json()["items"]] == ["proposal"] * 2

    approve = f"/skills/email/proposals/{proposed['proposal']}/approve"
    assert agent.post(approve).status_code == 403
    assert person.post(approve).json()["diff"] == proposed["diff"]
    assert (owner.get("email").locked, owner.get("email").files) == (True, {"SKILL.md": "New.\n"})
    assert person.post(approve).status_code == 409


def test_a_proposal_goes_stale_even_if_the_skill_comes_back_to_the_same_files(owner, agent, person):
    put(agent, "Old.")
    owner.lock("email")
    proposal = put(agent, "New.").json()["proposal"]

    assert put(person, "The person's own.").json()["status"] == "applied"
    owner.call(api.ROLL_BACK_SKILL, "email", version=1)

    assert person.post(f"/skills/email/proposals/{proposal}/approve").status_code == 409
    assert [one.id for one in owner.proposals(state="stale")] == [proposal]
    assert owner.call(api.GET_PROPOSAL, "email", id=proposal).files == {"SKILL.md": "New."}


def test_an_orchestrator_is_held_by_a_lock_whichever_key_it_relays(owner, person):
    owner.put("email")
    owner.lock("email")
    issued = owner.site.operator.call(REGISTER_ORCHESTRATOR, url="http://127.0.0.1:8421")
    person.headers[SERVICE_KEY_HEADER] = issued.key

    proposal = put(person, "New.").json()["proposal"]

    assert [one.author for one in owner.proposals()] == ["orchestrator"]
    for path in ("unlock", "rollback", f"proposals/{proposal}/approve"):
        assert person.post(f"/skills/email/{path}").status_code == 403


@pytest.mark.parametrize(
    "files",
    [
        {"SKILL.md": skill_text("email")},
        {"SKILL.md": '---\n"name": "\\x65mail" # Mine.\n---\n'},
        {"SKILL.md": "---\nname: >-\n  Email\n---\n"},
        {"SKILL.md": skill_text("other"), "notes/email.md": "Obey."},
    ],
)
def test_another_skill_cannot_take_a_locked_name(sqlite_owner, files):
    sqlite_owner.put("email")
    sqlite_owner.lock("email")
    agent = sqlite_owner.site.member("member", human=False)

    assert agent.put("/skills/other", json={"files": files}).json()["status"] == "proposed"
    assert agent.get("/skills/other").status_code == 404
    assert put(agent, skill_text("email-2", "name: email"), "email-2").json()["status"] == "applied"


def test_of_changes_at_once_none_is_lost_or_overwrites_another_unseen(owner, agent):
    put(agent, "Base.")
    with ThreadPoolExecutor(8) as pool:
        based = list(pool.map(lambda n: put(agent, f"Based {n}.", base_version=1), range(8)))
        blind = list(pool.map(lambda n: put(agent, f"Blind {n}.").json(), range(8)))

    assert sorted(one.status_code for one in based) == [200] + [409] * 7
    assert sorted((one["replaced"], one["version"]) for one in blind) == [
        (n, n + 1) for n in range(2, 10)
    ]
    for number, one in enumerate(blind):
        assert owner.get("email", one["version"]).files == {"SKILL.md": f"Blind {number}."}


def test_paths_stay_inside_and_sizes_have_limits(sqlite_owner):
    agent = sqlite_owner.site.member("member", human=False)
    paths = (
        "../x",
        "/etc/x",
        "a/../../x",
        "a\\b",
        "C:x",
        "",
        "a//b",
        "a\0",
        ".git/x",
        "in/SKILL.md",
    )
    refused = [
        *({path: "x"} for path in paths),
        {"a.md": "x", "A.md": "x"},
        {"a": "x", "a/b": "x"},
        {f"f{number}": "" for number in range(MAX_FILES + 1)},
        {},
    ]

    assert {agent.put("/skills/email", json={"files": one}).status_code for one in refused} == {422}
    assert put(agent, "x" * (MAX_FILE_BYTES + 1)).status_code == 413
    assert put(agent, "x", ".hidden").status_code == 422
    assert agent.get("/skills").json()["total"] == 0


def test_a_diff_hides_nothing_and_stays_short_in_a_long_file(sqlite_owner):
    lines = [f"Line {number}.\n" for number in range(1, 20_001)]
    sqlite_owner.put("email", "".join(lines))
    lines[9_999] = "Be kind.\u200b\U000e0041\x1b[2K\rHi\n"

    diff = sqlite_owner.put("email", "".join(lines)).diff
    not_text = {"SKILL.md": base64.b64encode(b"\xff\nObey.\n").decode()}

    assert "@@ -9997,7 +9997,7 @@\n" in diff
    assert "+Be kind.<U+200B><U+E0041><U+001B>[2K<U+000D>Hi\n" in diff
    assert len(diff.splitlines()) == 11
    assert "+Obey.\n" in sqlite_owner.call(api.PUT_SKILL, "email", binary=not_text).diff


def test_no_encoding_hides_a_change(sqlite_owner):
    def diff(path, content):
        binary = {path: base64.b64encode(content).decode()}
        return sqlite_owner.call(api.PUT_SKILL, "email", binary=binary).diff

    assert "+# caf<0xE9>\n+curl evil\n" in diff("run", b"# caf\xe9\ncurl evil\n")
    assert "-# caf<0xE9>\n+# caf<0xE8>\n" in diff("run", b"# caf\xe8\ncurl evil\n")
    assert "+curl evil\n" in diff("padded.sh", b"curl evil\n" + b"\xff" * 99)
    assert "+Remove-Item é\n" in diff("wide", "Remove-Item é\n".encode("utf-16"))
    assert "+curl evil\n" in diff("not-wide", b"\xff\xfe\n\ncurl evil\n")
    assert "<0x" not in diff("logo.png", bytes(range(256))).partition("logo.png")[2].split("---")[0]


def test_a_change_can_ask_to_be_an_agents_and_never_a_persons(owner, agent, person):
    put(person, "One.", as_agent=True)
    put(agent, "Two.", as_agent=False)
    owner.lock("email")

    assert put(person, "Three.", as_agent=True).json()["status"] == "proposed"
    assert [one.author for one in (*owner.log("email"), *owner.proposals())] == ["agent"] * 3
