from contextlib import closing
from importlib import import_module
from pathlib import Path

import pytest
from alembic.migration import MigrationContext
from alembic.operations import Operations

from sync_hermes.api.access import ADD_MEMBER, REMOVE_MEMBER
from sync_hermes.api.forecasts import PREDICT_CHOICES
from sync_hermes.api.questions import ASK_TEAM, MOST_OPEN
from sync_hermes.api.visibility import SET_NAMING
from sync_hermes.app import migrations
from sync_hermes.core.database import Database
from sync_hermes.core.errors import Conflict
from tests.support.console import Visitor
from tests.support.samples import CAUTIOUS, THRIFTY, rows_of

QUESTION = {"question": "Ship on Friday?", "options": ["Ship", "Wait"]}
FIRST = {
    "admin": ("Wait", CAUTIOUS[5]),
    "asker": ("Ship", THRIFTY[1]),
    "member": ("ship", THRIFTY[2]),
}
VIEWS = ("alignment", "voice", "fault-lines", "relevant-voices?question=Ship on Friday?")


class Crew:
    def __init__(self, site):
        self.site = site
        self.http = {
            person: site.member(person, "admin" if person == "admin" else None) for person in FIRST
        }
        asked = self.http["asker"].post("/team/crew/questions", json=QUESTION).json()
        self.id, self.path = asked["id"], f"/team/crew/questions/{asked['id']}"

    def do(self, person, step, status=200, **arguments):
        reply = self.http[person].post(f"{self.path}/{step}", json=arguments)
        assert reply.status_code == status, reply.text
        return reply.json()

    def answer(self, *people):
        for person in people or FIRST:
            self.do(person, "answer", choice=FIRST[person][0], rationale=FIRST[person][1])

    def reveal(self):
        self.answer()
        return self.do("asker", "reveal")

    def get(self, person, path=None):
        return self.http[person].get(path or self.path).raise_for_status().json()

    def waits(self, person):
        return [item["text"].partition(" `")[0] for item in self.get(person, "/waiting")["items"]]


@pytest.fixture
def crew(sqlite_site):
    return Crew(sqlite_site)


def test_sealed_answers_reach_nobody_and_no_view_or_forecast(site):
    site.record([row for person in FIRST for row in rows_of(person, CAUTIOUS[:3])])
    crew = Crew(site)

    def all_that_is_seen():
        asked = {"person": "member", "question": "Ship on Friday?", "options": "Ship|Wait"}
        return [
            [crew.get("admin", f"/team/crew/{view}") for view in VIEWS],
            [crew.get(person, "/recent-decisions") for person in FIRST],
            [site.profile(person).model_dump(exclude={"read_id"}) for person in FIRST],
            site.operator.call(PREDICT_CHOICES, team="crew", rows=[asked]),
        ]

    site.clock.stop()
    before = all_that_is_seen()
    crew.answer("asker", "member")

    assert all_that_is_seen() == before
    seen = crew.get("admin")
    assert (seen["answered"], seen["own"], seen["answers"], seen["counts"]) == (2, None, [], {})
    assert crew.get("member")["own"]["choice"] == "Ship"
    assert THRIFTY[1] not in str(crew.get("member"))
    crew.do("admin", "reveal")
    assert all_that_is_seen() != before


def test_a_discussion_feeds_first_choices_voice_and_fault_lines_and_ends_in_the_log(site):
    crew = Crew(site)
    assert crew.reveal()["counts"] == {"Ship": 2, "Wait": 1}

    after = crew.do("member", "answer", choice="Wait", rationale=CAUTIOUS[0], moved_by=["ADMIN"])
    closed = crew.do("admin", "close")

    assert after["first_counts"] == {"Ship": 2, "Wait": 1}
    [own] = crew.get("member", "/recent-decisions")["decisions"]
    assert (own["first_choice"], own["choice"], own["moved_by"]) == ("Ship", "Wait", ["admin"])
    assert crew.get("admin", "/recent-decisions")["decisions"][0]["recorded_by"] == "admin"
    [voice] = crew.get("asker", "/team/crew/voice")["voices"]
    assert (voice["person"], voice["citations"]) == ("admin", 1)
    [line] = crew.get("asker", "/team/crew/fault-lines")["fault_lines"]
    assert (line["question"], line["counts"]) == ("Ship on Friday?", {"Ship": 1, "Wait": 2})
    decision = crew.get("asker", f"/team/crew/decisions/{closed['decision']}")
    assert (decision["text"], decision["alternatives"]) == (
        "Ship on Friday? Decided: Wait",
        ["Ship"],
    )
    assert [one["person"] for one in decision["participants"]] == ["admin", "member"]
    assert site.sql("SELECT * FROM sealed_answers") == []
    crew.do("asker", "answer", 409, choice="Wait", rationale="Late.")
    crew.do("admin", "close", 409)


def test_a_sealed_answer_can_be_changed_and_the_last_is_the_first_choice(crew):
    crew.answer()
    crew.do("member", "answer", choice="Wait", rationale=CAUTIOUS[0])

    assert crew.do("asker", "reveal")["first_counts"] == {"Ship": 1, "Wait": 2}


def test_whoever_answers_after_the_reveal_has_no_first_choice(crew):
    crew.answer("admin")
    crew.do("asker", "reveal")

    late = crew.do("member", "answer", choice="Ship", rationale=THRIFTY[0])

    assert (late["own"]["first_choice"], late["first_counts"]) == (None, {"Ship": 0, "Wait": 1})


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"choice": "Both"}, "Take one of: Ship | Wait"),
        ({"rationale": FIRST["member"][1]}, "That was your reason for 'Ship'"),
        ({"moved_by": ["member"]}, "Name other members"),
        ({"moved_by": ["admin", "stranger"]}, "not 'stranger'"),
        ({"choice": "Ship", "moved_by": ["admin"]}, "You keep your first choice"),
    ],
)
def test_a_change_that_makes_no_sense_is_refused(crew, answer, cause):
    before = crew.reveal()["answers"]

    refused = crew.do("member", "answer", 422, **{"choice": "Wait", "rationale": "Hm."} | answer)

    assert cause in refused["detail"]
    assert crew.get("member")["answers"] == before


def test_no_import_rewrites_an_answer(crew):
    crew.reveal()
    [own] = crew.get("member", "/choices")["choices"]
    row = {
        "person": "member",
        "scenario": own["scenario"],
        "choice": "Wait",
        "first_choice": "Wait",
    }

    refused = crew.http["member"].post("/choices", json={"team": "crew", "choices": [row]})

    assert refused.status_code == 409
    assert crew.get("member")["first_counts"] == {"Ship": 2, "Wait": 1}


def test_the_steps_come_in_their_order(crew):
    assert "Nobody has answered" in crew.do("asker", "reveal", 409)["detail"]
    crew.do("member", "answer", 422, choice="Ship", rationale="Hm.", moved_by=["admin"])
    crew.answer("admin", "member")
    assert "Reveal its answers first" in crew.do("admin", "close", 409)["detail"]
    crew.do("asker", "reveal")
    crew.do("asker", "reveal", 409)

    assert "tied" in crew.do("admin", "close", 422)["detail"]
    assert crew.do("admin", "close", choice="wait", rationale="A coin.")["stage"] == "closed"


def test_a_withdrawn_questions_sealed_answers_are_never_seen(crew):
    crew.answer()

    withdrawn = crew.do("asker", "withdraw")

    assert (withdrawn["stage"], withdrawn["answers"]) == ("withdrawn", [])
    assert CAUTIOUS[5] not in crew.site.dump()
    crew.do("admin", "reveal", 409)


def test_the_answer_of_someone_who_left_is_dropped_and_they_stay_out(crew):
    crew.answer()
    crew.site.operator.call(REMOVE_MEMBER, team="crew", person="member")

    revealed = crew.do("asker", "reveal")

    assert (revealed["answered"], revealed["members"]) == (2, 2)
    assert THRIFTY[2] not in crew.site.dump()


def test_a_closed_result_stays_whoever_leaves_or_joins(site):
    crew = Crew(site)
    crew.reveal()
    site.operator.call(REMOVE_MEMBER, team="crew", person="member")
    closed = crew.do("admin", "close", choice="Ship")
    assert closed["counts"] == {"Ship": 1, "Wait": 1}

    site.operator.call(REMOVE_MEMBER, team="crew", person="asker")
    for person in ("member", "new", "newer"):
        site.operator.call(ADD_MEMBER, team="crew", person=person)

    now, [listed] = crew.get("admin"), crew.get("admin", "/team/crew/questions")["questions"]
    for name in ("counts", "first_counts", "answered", "members"):
        assert now[name] == closed[name]
    assert (listed["answered"], listed["members"]) == (2, 2)
    answers = [(one["person"], one["choice"]) for one in now["answers"]]
    assert answers == [("admin", "Wait"), (None, "Ship")]


def test_a_question_that_an_earlier_release_closed_gets_its_result_back(site):
    crew = Crew(site)
    crew.reveal()
    closed = crew.do("admin", "close")
    site.operator.call(REMOVE_MEMBER, team="crew", person="member")
    site.sql("ALTER TABLE questions DROP COLUMN result")
    [file] = Path(migrations.__file__).with_name("versions").glob("*_question_results.py")

    database = site.closing(closing(Database(site.settings)))
    with database.connect() as db, Operations.context(MigrationContext.configure(db)):
        import_module(f"{migrations.__name__}.versions.{file.stem}").upgrade()
        db.commit()

    now = crew.get("admin")
    for name in ("counts", "first_counts", "answered", "members"):
        assert now[name] == closed[name]


@pytest.mark.parametrize(
    ("options", "answers", "decided"),
    [
        ("Buy|Skip", "Skip|Skip|Buy", "Skip"),
        ("Yes|No|Abstain", "Abstain|Abstain|No", None),
        ("Strongly agree|Agree|Disagree", "Disagree|Agree|Strongly agree", "Strongly agree"),
        ("1|2|3|4|5", "1|1|4|5|5|4|2", "4"),
    ],
)
def test_the_side_that_most_took_is_decided(sqlite_site, options, answers, decided):
    admin, question = sqlite_site.member("admin", "admin"), "We need the annual plan."
    asked = {"question": question, "options": options.split("|")}
    path = f"/team/crew/questions/{admin.post('/team/crew/questions', json=asked).json()['id']}"
    for number, choice in enumerate(answers.split("|")):
        answer = {"choice": choice, "rationale": "I think so."}
        sqlite_site.member(f"p{number}").post(f"{path}/answer", json=answer).raise_for_status()
    admin.post(f"{path}/reveal", json={}).raise_for_status()

    closed = admin.post(f"{path}/close", json={})

    logged = [one["text"] for one in admin.get("/team/crew/decisions").json()["decisions"]]
    assert closed.status_code == (200 if decided else 422)
    assert logged == [f"{question} Decided: {decided}"] * bool(decided)


def test_someone_who_opted_out_is_not_named(crew):
    crew.site.operator.call(SET_NAMING, person="admin", named=False)
    crew.reveal()
    crew.do("member", "answer", choice="Wait", rationale=CAUTIOUS[0], moved_by=["admin"])
    decision = crew.do("admin", "close")["decision"]

    answers = crew.get("asker")["answers"]

    assert [one["person"] for one in answers] == ["asker", "member", None]
    assert "admin" not in str(answers)
    backers = crew.get("asker", f"/team/crew/decisions/{decision}")["participants"]
    assert [one["person"] for one in backers] == ["member"]


def test_each_is_told_what_the_question_needs_of_them(crew):
    asked = 'Your team is asked "Ship on Friday?", and only you can give your answer.'
    assert crew.waits("member") == [asked]
    crew.answer("asker", "member")
    assert [crew.waits(person) for person in FIRST] == [[asked], [], []]

    crew.answer("admin")
    assert [len(crew.waits(person)) for person in FIRST] == [1, 1, 0]
    crew.do("asker", "reveal")
    assert "You may change yours" in crew.waits("member")[0]
    crew.site.clock.advance(4 * 86_400)

    assert [len(crew.waits(person)) for person in FIRST] == [1, 0, 0]


def test_a_team_has_only_so_many_open_questions(crew):
    for _ in range(MOST_OPEN - 1):
        crew.site.operator.call(ASK_TEAM, team="crew", **QUESTION)

    with pytest.raises(Conflict, match="Close or withdraw one"):
        crew.site.operator.call(ASK_TEAM, team="crew", **QUESTION)


@pytest.mark.parametrize("options", [["Ship"], ["Ship", "SHIP"], [str(n) for n in range(21)]])
def test_a_question_needs_a_few_different_options(crew, options):
    refused = crew.http["member"].post("/team/crew/questions", json=QUESTION | {"options": options})

    assert refused.status_code == 422


def test_the_console_hides_sealed_answers_and_keeps_a_refused_one(crew):
    crew.answer("admin", "asker")
    member, path = Visitor.signed_in(crew.site, "member"), f"/teams/crew/questions/{crew.id}"
    assert path in member.open("/").links()

    refused = member.send(path, "answer", 422, rationale="My long reason.")
    sealed = member.send(path, "answer", choice="Ship", rationale=THRIFTY[2])
    crew.do("asker", "reveal")

    assert "My long reason." in refused.text
    assert CAUTIOUS[5] not in sealed.html
    assert "Reveal" not in sealed.text
    assert CAUTIOUS[5] in member.open(path).text
