"""What each column of a form or a table becomes, and what is asked. All data here is made up."""

import shlex

import pytest

from sync_hermes.core.errors import Invalid
from sync_hermes.people.choices.readers import Unsure
from tests.support.exports import answers, moments, read, sample, unsure_of

LEASE = "Should we renew the lease?"
DEAR, RISKY = "It is too expensive for how little we use it.", "Moving now is too risky."


def with_column(header, ann, bob, **options):
    lines = (
        f"Timestamp,Name,{LEASE},{header}",
        f"3/16/26 9:02,ann,No,{ann}",
        f"3/17/26 9:07,bob,Yes,{bob}",
    )
    return read(*lines, **options)


def role_of(header, ann, bob, **options):
    try:
        return with_column(header, ann, bob, **options).columns[3].role
    except Unsure:
        return "asked"


def test_reasons_under_any_header():
    reading = sample("reason-header")
    assert [(row.question, row.choice, row.rationale) for row in reading.rows] == [
        (LEASE, "No", DEAR),
        ("Should we hire a designer?", "Yes", "We won't know until we try."),
        (LEASE, "Yes", RISKY),
        ("Should we hire a designer?", "No", "We cannot afford another salary."),
    ]


@pytest.mark.parametrize(
    ("header", "ann", "bob", "role"),
    [
        ("What made you say that?", DEAR, RISKY, "rationale"),
        ("Anything to add about this?", DEAR, "", "rationale"),
        ("What's behind your answer?", "Rent is high", "I like the office", "rationale"),
        ("Thinking", DEAR, RISKY, "rationale"),
        ("Wie kommen Sie darauf?", "Die Miete ist zu hoch.", "Ein Umzug ist riskant.", "rationale"),
        ("そう考えたのはなぜですか", "家賃が高すぎるからです。", "移転は危険です。", "rationale"),
        ("Begründung", "Kosten", "Risiko", "rationale"),
        ("What is the main reason for your answer?", "Cost", "Cost", "rationale"),
        ("What would you change about the office?", DEAR, RISKY, "asked"),
        ("Und sonst", "zu teuer", "zu riskant", "asked"),
        ("Why do users leave?", "High prices", "Many bugs", "question"),
        ("Which plan is best?", "Move to the new building", "Stay for one more year", "question"),
        ("Which perks?", "Gym;Lunch;Parking;Bikes", "Gym;Lunch", "question"),
        ("Do you agree with this?", "Strongly agree", "Somewhat agree", "question"),
        ("Should we pay on time?", "Always", "Always", "question"),
        ("We should pay on time.", "5", "5", "question"),
        ("New logo", "Yes", "Yes", "question"),
        ("Venue", "Hall", "Hall", "asked"),
        ("Venue", "Hall", "Park", "question"),
        ("When should we meet?", "2026-04-01 10:00", "2026-04-02 14:00", "question"),
        ("Which quarter?", "2026-Q1", "2026-Q2", "question"),
        ("Deadline", "2026-04-01", "2026-04-02", "asked"),
        ("Who should lead?", "cy@example.org", "di@example.org", "asked"),
        ("Dauer", "125", "348", "asked"),
        ("Edited", "2026-04-01 10:03:11", "2026-04-02 14:41:09", "ignore"),
        ("Herkunft", "192.0.2.1", "2001:db8::7", "ignore"),
        ("Token", "k1x9aa", "p7q2bb", "ignore"),
        ("Manager's mail", "cy@example.org", "di@example.org", "ignore"),
        ("How can we reach you?", "+44 20 7946 0000", "020 7946 0001", "ignore"),
        ("Upload your sketch", "https://example.org/a", "https://example.org/b", "ignore"),
        ("State", "completed", "partial", "ignore"),
        ("Please enter your name", "Ann Lee", "Bob Roy", "ignore"),
        ("Wie heißen Sie?", "Ann Lee", "Bob Roy", "ignore"),
        ("Who should lead the project?", "Cy Lee", "Ann Roy", "question"),
        ("Any other feedback?", DEAR, RISKY, "ignore"),
        ("Comentarios", "Gracias por preguntar", "", "ignore"),
        ("Time taken", "00:02:11", "00:01:03", "ignore"),
        ("What drove your decision?", "Costs rose", "Customers", "rationale"),
        ("What made you pick that one?", "Cheapest by far", "Support", "rationale"),
        ("What made you choose our office?", "Price", "Price", "question"),
        ("I agree to the privacy policy.", "TRUE", "TRUE", "asked"),
        ("Should we change our privacy policy?", "Yes", "No", "question"),
    ],
)
def test_a_column_is_told_by_its_header_and_what_it_holds(header, ann, bob, role):
    assert role_of(header, ann, bob) == role


def test_a_closing_remark_in_another_language_is_asked_about():
    unsure = unsure_of("Name,¿Ir?,¿Pagar?,¿Algo más?", f"ann,No,Sí,{DEAR}")
    assert unsure.doubts[0].about == 3


def test_comments_under_each_question_are_reasons():
    reading = read("Name,Go?,Comments,Stay?,Comments2", "ann,No,Dear,Yes,Cosy")
    assert [row.rationale for row in reading.rows] == ["Dear", "Cosy"]


def test_a_responses_number_does_not_make_a_form_a_table():
    reading = read("Response #,Name,Go?", "1,ann,No", "2,bob,Yes")
    assert [row.choice for row in reading.rows] == ["No", "Yes"]


def test_a_box_called_email_names_nobody():
    reading = read("Name,Go?,Email,Post", "ann,No,Email,", "bob,No,Email,Post")
    assert answers(reading)[3] == ("bob", "Email / Post", "Email, Post", "")


def test_many_responses_tell_typed_text_from_long_options():
    plans = ["We should move to the new building.", "We should stay where we are now."]
    rows = (f"p{n},{plans[n % 2]},because of what happened in week {n}" for n in range(40))
    reading = read("Name,Welcher Plan?,Erzählen Sie", *rows)
    assert [column.role for column in reading.columns] == ["person", "question", "rationale"]


def test_a_constant_among_the_tools_own_columns_is_ignored_with_its_value():
    reading = read(
        f"Channel,Timestamp,Name,{LEASE}", "web,3/16/26 9:02,ann,No", "web,3/17/26 9:07,bob,No"
    )
    assert [row.question for row in reading.rows] == [LEASE, LEASE]
    assert reading.notes[1] == "Ignored columns: 'Channel' (always 'web')."


@pytest.mark.parametrize("own", ["IP", "Submission ID"])
def test_a_label_beyond_a_column_of_the_tools_is_asked_about(own):
    rows = "ann,No,192.0.2.1,Chrome", "bob,Yes,192.0.2.2,Firefox"
    assert [one.about for one in unsure_of(f"Name,{LEASE},{own},Browser", *rows).doubts] == [3]


def test_a_name_is_found_after_a_greeting():
    assert read(f"Hi! What's your name?,{LEASE}", "Mara Lind,No").rows[0].person == "Mara Lind"


def test_what_was_typed_beside_an_answer_is_not_offered_as_the_person():
    unsure = unsure_of("Timestamp,Which plan?,Other,Why?", "3/16/26 9:02,,Freemium,Reach")
    assert "anonymous form" in str(unsure)


def test_a_response_with_neither_a_name_nor_an_answer_is_no_bad_row():
    reading = read("Timestamp,Name,Go?", "3/16/26 9:02,ann,No", "3/17/26 9:02,,", ",,Yes")
    assert [bad.line for bad in reading.bad_rows] == [4]


def test_each_flag_in_a_doubt_settles_it():
    with pytest.raises(Unsure) as raised:
        with_column("What would you change about the office?", DEAR, RISKY)
    got = {}
    for line in str(raised.value).splitlines()[1:]:
        _, pair = shlex.split(line.partition(": ")[2])
        header, role = pair.rsplit("=", 1)
        got[role] = [
            row[2:] for row in answers(with_column(header, DEAR, "", columns={header: role}))
        ]
    assert got == {
        "question": [("No", ""), (DEAR, ""), ("Yes", "")],
        "rationale": [("No", DEAR), ("Yes", "")],
        "ignore": [("No", ""), ("Yes", "")],
    }


def test_a_reason_goes_to_the_question_that_it_names_or_is_asked_about():
    named = read("Name,Q1,Q2,Q1 reason,Q2 reason", "ann,A,B,first,second")
    assert [row.rationale for row in named.rows] == ["first", "second"]

    lines = "Name,Go?,Stay?,Why?,Why?", "ann,A,B,first,second"
    assert "--column '#4=rationale:#2'" in str(unsure_of(*lines))
    assert answers(read(*lines, columns={"#4": "rationale:#2"})) == [
        ("ann", "Go?", "A", "first"),
        ("ann", "Stay?", "B", "second"),
    ]


def test_reasons_that_stand_before_their_questions_are_asked_about():
    lines = "Why?,Go?,Why?,Stay?,Name", "first,A,second,B,ann"
    likeliest = [doubt.answers[0].columns for doubt in unsure_of(*lines).doubts]

    assert answers(read(*lines, columns=likeliest[0] | likeliest[1])) == [
        ("ann", "Go?", "A", "first"),
        ("ann", "Stay?", "B", "second"),
    ]


@pytest.mark.parametrize(
    "times", ["16.03.2026 09:02:00,16.03.2026 09:00:00", "46097.375001,46097.376389"]
)
def test_the_later_of_two_unknown_times_dates_the_answers(times):
    assert moments(read("Yksi,Kaksi,Name,Go?", f"{times},ann,No")) == ["2026-03-16 09:02"]


def test_two_reasons_for_one_question_are_both_kept():
    [row] = read("Name,Go?,Why?,Please explain", "ann,No,Too dear,And late").rows
    assert row.rationale == "Too dear\n\nAnd late"


def test_the_reason_of_a_question_that_is_ignored_or_unanswered_goes_to_no_other():
    header = "Name,Go?,Stay?,Why?"
    assert answers(read(header, "ann,No,Yes,Cosy", columns={"Stay?": "ignore"})) == [
        ("ann", "Go?", "No", "")
    ]
    assert answers(read(header, "ann,No,,Cosy")) == [("ann", "Go?", "No", "")]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"Seat": "ignore"}, "--column 'Seat' must name one column, and names 0"),
        ({"#9": "ignore"}, "names 0"),
        ({"Why?": "ignore"}, "names 2. Give its number instead: '#3', '#5'"),
        ({"Go?": "banana"}, "cannot be 'banana'. Give --column one of person"),
        ({"Go?": "reason"}, "no question before it"),
    ],
)
def test_a_wrong_column_flag(columns, message):
    with pytest.raises(Invalid, match=message):
        read("Name,Go?,Why?,Stay?,Why?", "ann,No,Dear,Yes,Cosy", columns=columns)


def test_two_people_with_one_first_name():
    assert [row[::2] for row in answers(sample("same-name"))] == [
        ("Sam Lind", "No"),
        ("Sam Park", "Yes"),
    ]


@pytest.mark.parametrize(
    ("header", "lind", "park"),
    [
        ("First name,Last name", "Sam,Lind", "Sam,Park"),
        ("Nachname,Vorname", "Lind,Sam", "Park,Sam"),
        ("Nom,Prénom", "Lind,Sam", "Park,Sam"),
        ("Name,Surname", "Sam Lind,Lind", "Sam Park,Park"),
        ("First name,Name", "Sam,Sam Lind", "Sam,Sam Park"),
    ],
)
@pytest.mark.parametrize(("asked", "said"), [("Go?", "No"), ("question,choice", "Go?,No")])
def test_a_name_in_two_columns(header, lind, park, asked, said):
    lines = f"{header},{asked}", f"{lind},{said}", f"{park},{said}"
    try:
        reading = read(*lines)
    except Unsure as unsure:
        assert asked != "Go?"
        reading = read(*lines, columns=unsure.doubts[0].answers[0].columns)
    assert [row.person for row in reading.rows] == ["Sam Lind", "Sam Park"]


def test_one_name_that_another_column_tells_apart_is_asked_about():
    by_email = "Name,Email,Go?", "Sam,a@example.org,No", "Sam,b@example.org,Yes", "Cy,,No"
    assert "lines 2 and 3 have the same 'Name'" in str(unsure_of(*by_email))

    by_neighbour = "Name,Sukunimi,Go?", "Sam,Lind,No", "Sam,Park,Yes"
    joined = unsure_of(*by_neighbour).doubts[0].answers[0].columns
    assert [row.person for row in read(*by_neighbour, columns=joined).rows] == [
        "Sam Lind",
        "Sam Park",
    ]


def test_only_columns_that_could_name_people_are_offered():
    unsure = unsure_of(
        "Aika,Kuka olet,Mennäänkö?", "16.3.2026 9:02,Mara Lind,Ei", "17.3.2026 9:07,Theo Park,Joo"
    )
    assert str(unsure).splitlines()[1:] == ["  'Kuka olet': --person-column 'Kuka olet'"]


def test_a_journals_titles_are_not_people():
    with pytest.raises(Unsure, match="--person-column Owner") as raised:
        sample("journal-name")
    assert "--person-column Name" not in str(raised.value)

    by_owner = sample("journal-name", person_column="Owner", date_order="mdy")
    assert [row.person for row in by_owner.rows] == ["Mara Lind", "Mara Lind"]
    assert moments(by_owner) == ["2026-03-16 09:02", "2026-04-02 13:15"]
    assert {row.person for row in sample("journal-name", person="me").rows} == {"me"}


@pytest.mark.parametrize(
    "lines",
    [
        ("Name,Question,Choice", "Office move,Stay here?,No", "First hire,Add a designer?,Yes"),
        ("Name,Question,Choice", "ADR 12,Stay here?,No", "Q3 Budget,Cut?,Yes", "Logo,New?,No"),
        ("Name,Question,Choice,Wer", "Miete,Bleiben?,Nein,Mara Lind", "Logo,Neu?,Ja,Mara Lind"),
        ("Question,Choice", "Stay here?,No"),
    ],
)
def test_other_journals_are_asked_about(lines):
    assert "--person HANDLE" in str(unsure_of(*lines))
    assert {row.person for row in read(*lines, person="me").rows} == {"me"}


@pytest.mark.parametrize(
    ("header", "title"),
    [
        ("Name,Decision,Reasoning,Created", "Office"),
        ("Name,What did we decide?,Why,Created", "Renew the lease"),
        ("Name,Choice,Reason,Created", "Renew the lease"),
        ("Title,Outcome,Why,Date", "Office"),
    ],
)
def test_a_journal_without_a_question_column_has_its_titles_offered_as_questions(header, title):
    lines = header, f"{title},No,{DEAR},2026-03-16 09:02"
    columns = unsure_of(*lines).doubts[0].answers[0].columns

    assert "--person HANDLE" in str(unsure_of(*lines, columns=columns))
    reading = read(*lines, columns=columns, person="me")
    assert (answers(reading), moments(reading)) == (
        [("me", title, "No", DEAR)],
        ["2026-03-16 09:02"],
    )


def test_what_looks_like_a_journal_can_be_read_as_a_form():
    lines = "Name,Decision", "ann,No", "bob,Yes"
    columns = unsure_of(*lines).doubts[0].answers[1].columns
    assert [row.person for row in read(*lines, columns=columns).rows] == ["ann", "bob"]


def test_peoples_names_are_not_offered_as_the_questions_that_a_table_lacks():
    assert "journal" not in str(unsure_of("Name,Choice", "Ann Lee,No", "bob,Yes"))


def test_a_table_of_people_with_one_choice_each_is_no_journal():
    reading = read("Name,Question,Choice", "Ann Lee,Stay here?,No", "bob,Add a designer?,Yes")
    assert [row.person for row in reading.rows] == ["Ann Lee", "bob"]


def test_a_tables_columns_can_be_named():
    columns = {"Topic": "question", "Pick": "choice", "#4": "reason", "Date": "ignore"}
    reading = read("Name,Topic,Pick,Notes,Date", "ann,Go?,No,Dear,soon", columns=columns)
    assert answers(reading) == [("ann", "Go?", "No", "Dear")]


@pytest.mark.parametrize(
    "lines",
    [
        ("voter,choice,reason", "ann,1,Dear"),
        ("name,topic,pick", "ann,a,No", "ann,b,No"),
        ("bob,s1,Yes", "cy,s1,No"),
    ],
)
def test_no_message_advises_reading_a_table_as_a_form(lines):
    with pytest.raises(Invalid) as raised:
        read(*lines)
    assert "--layout" not in str(raised.value)


def test_skipping_is_not_advised_when_most_rows_are_bad():
    def advice(*rows):
        with pytest.raises(Invalid) as raised:
            read("person,question,choice", *rows).check_rows(skip_bad=False)
        return str(raised.value)

    assert "--skip-bad" in advice("ann,Go?,No", "bob,Go?,")
    assert "--skip-bad" not in advice("ann,Go?,No", "bob,Go?,", "cy,Go?,")
