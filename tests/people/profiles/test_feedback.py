from sync_hermes.api.profiles import LIST_FEEDBACK
from tests.support.samples import CAUTIOUS, rows_of


def test_feedback_joins_back_to_its_read_and_the_profile_as_it_was(site):
    agent = site.member("member", human=False)
    early = agent.get("/profile").json()["read_id"]
    site.record(rows_of("member", CAUTIOUS))
    late = agent.get("/profile").json()["read_id"]

    agent.post("/feedback", json={"read_id": early, "useful": False, "comment": "Too vague."})
    agent.post("/feedback", json={"read_id": late, "useful": True})

    up, down = site.operator.call(LIST_FEEDBACK, person="member").feedback
    assert (up.read_id, up.useful) == (late, True)
    assert (down.read_id, down.useful, down.comment) == (early, False, "Too vague.")
    assert down.read_at < up.read_at < down.given_at
    assert down.revision != up.revision


def test_a_read_takes_one_thumb_and_the_later_one_stands(site):
    agent = site.member("member", human=False)
    read = {"read_id": agent.get("/profile").json()["read_id"]}

    agent.post("/feedback", json={**read, "useful": True, "comment": "Spot on."})
    repeated = agent.post("/feedback", json={**read, "useful": True}).json()
    agent.post("/feedback", json={**read, "useful": False})

    [stored] = site.operator.call(LIST_FEEDBACK, person="member").feedback
    assert repeated["comment"] == "Spot on."
    assert (stored.useful, stored.comment) == (False, None)


def test_feedback_needs_a_real_read_and_is_no_evidence(site):
    agent = site.member("member", human=False)
    before = agent.get("/profile").json()
    no_read = site.audit(operation="create_key")[0].id

    statuses = [
        agent.post(
            "/feedback", json={"read_id": id_, "useful": True, "comment": CAUTIOUS[0]}
        ).status_code
        for id_ in ("made-up", no_read, before["read_id"])
    ]

    assert statuses == [404, 404, 200]
    assert agent.get("/profile").json()["signals"] == before["signals"]
