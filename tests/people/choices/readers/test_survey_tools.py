"""Each survey tool's layout. All people and answers here are made up."""

import io

import pytest
from openpyxl import Workbook

from sync_hermes.core.errors import Invalid
from sync_hermes.people.choices.readers import read_bytes
from tests.support.exports import EXPORTS, answers, moments, read, sample, unsure_of

LEASE, PERKS = "Should we renew the lease?", "Which perks should we keep?"
DEAR, RISKY = "It is too expensive for how little we use it.", "Moving now is too risky."
MARA, THEO = "mara@example.org", "theo@example.org"
BOTH = [(MARA, LEASE, "No", DEAR), (THEO, LEASE, "Yes", RISKY)]
ENDED = ["2026-03-16 09:02", "2026-03-17 10:01"]


def ids(*names):
    return ",".join(f'"{{""ImportId"":""{name}""}}"' for name in names)


@pytest.mark.parametrize("person_column", [None, "Recipient Email", "RecipientEmail"])
def test_qualtrics(person_column):
    reading = sample("qualtrics", person_column=person_column)
    assert (answers(reading), moments(reading), reading.bad_rows) == (BOTH, ENDED, [])


def test_qualtrics_as_a_workbook_has_two_header_rows():
    lines = (EXPORTS / "qualtrics.csv").read_text("utf-8").splitlines()
    reading = read(*lines[:2], *lines[3:])
    assert (answers(reading), moments(reading)) == (BOTH, ENDED)


def test_qualtrics_legacy():
    reading = read(
        "V1,V2,V3,V4,V5,V6,V7,V8,V9,V10,Q1,Q2,Q3_1,Q3_2,LocationLatitude",
        "ResponseID,ResponseSet,Name,ExternalDataReference,EmailAddress,IPAddress,Status,StartDate,"
        f"EndDate,Finished,{LEASE},Why?,{PERKS}-Gym,{PERKS}-Lunch,LocationLatitude",
        f'R_1,Default Response Set,"Lind, Mara",,{MARA},192.0.2.1,0,2016-03-16 09:00:00,'
        f"2016-03-16 09:02:00,1,No,{DEAR},1,1,52.1",
    )
    assert answers(reading) == [BOTH[0], (MARA, PERKS, "Gym, Lunch", "")]
    assert moments(reading)[0] == "2016-03-16 09:02"


def test_qualtrics_parts_of_questions_embedded_data_and_zone():
    reading = read(
        "EndDate,Q9,Q1,Q1_3_TEXT,Q2_1,Q2_2,Q3_1,Q3_2,Q1_DO,Q4_Page Submit,cohort",
        "End Date,What is your name?,Where to? - Selected Choice,Where to? - Other - Text,"
        f"{PERKS} - Gym,{PERKS} - Lunch,Rate these - Pay,Rate these - Hours,"
        "Where to? - Display Order,Timing - Page Submit,cohort",
        '"{""ImportId"":""endDate"",""timeZone"":""America/Denver""}",'
        + ids("QID9_TEXT", "QID1", "QID1_3_TEXT", "QID2", "QID2", "QID3_1", "QID3_2")
        + f",{ids('QID1_DO', 'QID4_PAGE_SUBMIT', 'cohort')}",
        "2026-01-16 09:02:00,Mara,Other,Porto,Gym,Lunch,Good,Bad,1|2,4.2,a",
        "2026-07-16 09:02:00,Theo,Berlin,,,Lunch,Good,,2|1,7.7,b",
    )
    assert [row[:3] for row in answers(reading)] == [
        ("Mara", "Where to?", "Porto"),
        ("Mara", PERKS, "Gym, Lunch"),
        ("Mara", "Rate these - Pay", "Good"),
        ("Mara", "Rate these - Hours", "Bad"),
        ("Theo", "Where to?", "Berlin"),
        ("Theo", PERKS, "Lunch"),
        ("Theo", "Rate these - Pay", "Good"),
    ]
    assert set(moments(reading)) == {"2026-01-16 16:02", "2026-07-16 15:02"}


def test_qualtrics_numbers_for_options_are_pointed_out():
    reading = read(
        "Status,RecipientEmail,Q1",
        f"Response Type,Recipient Email,{LEASE}",
        ids("status", "recipientEmail", "QID1"),
        f"0,{MARA},2",
    )
    assert "Use choice text" in reading.notes[1]


def test_qualtrics_trial_runs_and_skipped_questions_are_no_choices():
    reading = read(
        "Status,RecipientEmail,Q1,Q2",
        f"Response Type,Recipient Email,{LEASE},Why?",
        ids("status", "recipientEmail", "QID1", "QID2_TEXT"),
        "Survey Preview,tester@example.org,Yes,asdf",
        f"IP Address,{MARA},No,-99",
        f"IP Address,{THEO},-99,-99",
    )
    assert answers(reading) == [(MARA, LEASE, "No", "")]
    assert "Left out 1 response marked as a preview" in reading.notes[0]


def test_typeform():
    reading = sample("typeform")
    assert answers(reading)[:2] == BOTH
    assert (len(reading.rows), moments(reading)[:2]) == (3, ENDED)


def test_typeform_gives_boxes_no_question():
    reading = read(
        f"#,Your name,Gym,Lunch,Parking,Other,{LEASE},Response Type,Submit Date (UTC),Network ID",
        "k1x9,Mara,Gym,Lunch,,,No,completed,2026-03-16 09:02:00,ab12cd",
        "p7q2,Theo,,Lunch,,Bikes,No,completed,2026-03-17 10:01:00,ef34ab",
    )
    assert [row[1:3] for row in answers(reading)] == [
        ("Gym / Lunch / Parking", "Gym, Lunch"),
        (LEASE, "No"),
        ("Gym / Lunch / Parking", "Lunch, Bikes"),
        (LEASE, "No"),
    ]


def test_microsoft_forms_in_german():
    reading = sample("msforms-language")
    assert (answers(reading), moments(reading)) == (BOTH, ENDED)


@pytest.mark.parametrize(
    "header",
    [
        "ID;Heure de début;Heure de fin;Adresse de messagerie;Nom;Dernière modification",
        "Id;Hora de inicio;Hora de finalización;Correo electrónico;Nombre;Última modificación",
        "Identyfikator;Godzina rozpoczęcia;Godzina ukończenia;Adres e-mail;Nazwa;Czas modyfikacji",
        "Tunnus;Aloitusaika;Valmistumisaika;Sähköposti;Nimi;Viimeisin muokkausaika",
        "ID;開始時刻;完了時刻;メール;名前;最終変更時刻",
    ],
)
def test_microsoft_forms_in_any_language(header):
    reading = read(
        f"{header};{LEASE};Miksi niin?",
        f"1;16.03.2026 09:00:00;16.03.2026 09:02:00;{MARA};Mara Lind;;No;{DEAR}",
        f"2;17.03.2026 10:00:00;17.03.2026 10:01:00;{THEO};Theo Park;;Yes;{RISKY}",
    )
    assert (answers(reading), moments(reading)) == (BOTH, ENDED)


def test_tally_names_people_by_their_name_and_not_its_id():
    reading = sample("tally-id")
    assert [row.person for row in reading.rows] == ["Mara Lind", "Theo Park"]
    assert [(bad.line, bad.cause) for bad in reading.bad_rows] == [
        (4, "'Your name' names no person")
    ]


def test_tally_repeats_each_box_in_a_column():
    reading = read(
        f"Submission ID,Respondent ID,Submitted at,Name,{PERKS},{PERKS} (Gym),{PERKS} (Lunch),Why?",
        's1,Rk3aa,2026-03-16 09:02:00,Mara,"Gym, Lunch",TRUE,TRUE,Both',
        "s2,Pq7bb,2026-03-17 10:01:00,Theo,Lunch,FALSE,TRUE,",
    )
    assert answers(reading) == [("Mara", PERKS, "Gym, Lunch", "Both"), ("Theo", PERKS, "Lunch", "")]


def test_a_tools_random_id_is_nobody():
    unsure = unsure_of(f"Submission ID,Respondent ID,{LEASE}", "s1,Rk3aa,No", "s2,Pq7bb,Yes")
    assert "anonymous form" in str(unsure)
    assert "Respondent" not in str(unsure)
    assert read(f"Participant ID,{LEASE}", "P17,No").rows[0].person == "P17"


def test_survey_monkey():
    reading = sample("surveymonkey")
    assert answers(reading) == [
        (MARA, LEASE, "No", ""),
        (MARA, PERKS, "Gym, Parking", "It is too expensive otherwise."),
        (THEO, LEASE, "Yes", ""),
        (THEO, PERKS, "Lunch", "It would be very hard on the staff."),
    ]
    assert (moments(reading)[::2], reading.bad_rows) == (ENDED, [])


def test_survey_monkey_grids_contact_details_and_boxes_at_the_end():
    reading = read(
        f"Respondent ID,Collector ID,Start Date,End Date,Email Address,About you,,{LEASE},,"
        f"Rate these,,{PERKS},,",
        ",,,,,Name,Email Address,Response,Comments,Pay,Hours,Gym,Lunch,Other (please specify)",
        f"1,7,03/16/2026 09:00,03/16/2026 09:02,,Mara,{MARA},No,Too dear,Good,Bad,Gym,,Bikes",
    )
    assert answers(reading) == [
        (MARA, LEASE, "No", "Too dear"),
        (MARA, "Rate these - Pay", "Good", ""),
        (MARA, "Rate these - Hours", "Bad", ""),
        (MARA, PERKS, "Gym, Bikes", ""),
    ]


def test_survey_monkey_with_boxes_moved_behind_a_reason_does_not_make_it_a_choice():
    lines = (EXPORTS / "surveymonkey.csv").read_text("utf-8").splitlines()
    unsure = unsure_of(*(",".join(reversed(line.split(","))) for line in lines))
    assert str(unsure).startswith("form.csv: 'Why?' stands before a question")


def test_survey_monkey_in_another_language():
    reading = read(
        f"Teilnehmer-ID,Collector-ID,Anfangsdatum,Enddatum,E-Mail-Adresse,{LEASE},Wieso?",
        ",,,,,Antwort,Offene Antwort",
        f"1001,77,16.03.2026 09:00:00,16.03.2026 09:02:00,{MARA},No,{DEAR}",
        f"1002,77,17.03.2026 10:00:00,17.03.2026 10:01:00,{THEO},Yes,{RISKY}",
    )
    assert (answers(reading), moments(reading)) == (BOTH, ENDED)


def test_survey_monkey_as_a_workbook_with_merged_headers():
    book, saved = Workbook(), io.BytesIO()
    for line in (EXPORTS / "surveymonkey.csv").read_text("utf-8").splitlines():
        book.active.append([cell or None for cell in line.split(",")])
    for column in "ABCDEFGHI":
        book.active.merge_cells(f"{column}1:{column}2")
    book.active.merge_cells("K1:M1")
    book.save(saved)
    assert answers(read_bytes(saved.getvalue(), "a.xlsx")) == answers(sample("surveymonkey"))


@pytest.mark.parametrize("layout", [None, "form"])
def test_snapshots_report_points_to_its_own_command(layout):
    with pytest.raises(Invalid, match="sync-hermes snapshot import") as raised:
        sample("snapshot-csv", layout=layout)
    assert "--layout" not in str(raised.value)


def test_a_zone_in_brackets():
    assert moments(sample("bracket-zone")) == ["2026-03-16 08:02"]


@pytest.mark.parametrize(
    "written",
    [
        "March 16, 2026 8:02 PM (UTC)",
        "16 March 2026 21:02 (CET)",
        "2026-03-16 15:02 [UTC-05:00]",
        "2026-03-17 01:32 (+05:30)",
        "2026-03-16 21:02 (Europe/Berlin)",
        "2026-03-16T21:02:00+01:00[Europe/Berlin]",
        "Mon Mar 16 2026 21:02:00 GMT+0100 (Central European Standard Time)",
        "2026/03/16 9:02:00 p. m. GMT+1",
        "2026/03/16 9:02:00 PM MEZ",
        "2026/03/17 5:02:00 午前 GMT+9",
        "2026. 3. 17 오전 5:02:00 GMT+9",
    ],
)
def test_times_as_tools_write_them(written):
    assert moments(read(f"Zeit,Name,{LEASE}", f'"{written}",Mara,No')) == ["2026-03-16 20:02"]
