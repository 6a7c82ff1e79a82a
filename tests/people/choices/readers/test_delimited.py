"""CSV and TSV as people save them. All names and choices here are made up."""

import csv

import pytest

from sync_hermes.core.errors import Invalid
from sync_hermes.people.choices.readers import ParsedFile, ReadOptions, read_bytes, read_path
from tests.needs import shared_data

CLEAN = 'person,scenario,choice,rationale\nann,s1,No,"Too soon,\nand ""risky"""\nbob,s1,NA,\n'
CHOICES = [("ann", "s1", "No", 'Too soon,\nand "risky"'), ("bob", "s1", "NA", "")]


def read(text: str) -> ParsedFile:
    return read_bytes(text.encode(), "votes.csv")


def choices(reading: ParsedFile) -> list[tuple[str, str, str, str]]:
    assert reading.bad_rows == []
    return [(row.person, row.scenario_id, row.choice, row.rationale) for row in reading.rows]


def with_separator(separator: str) -> str:
    return CLEAN.replace(",", separator).replace(f"soon{separator}", "soon,")


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(CLEAN, id="clean"),
        pytest.param(with_separator("\t"), id="tabs, whatever the extension"),
        pytest.param(with_separator(";"), id="semicolons"),
        pytest.param(with_separator("|"), id="bars"),
        pytest.param(with_separator(" , "), id="padded"),
        pytest.param("sep=^\n" + with_separator("^"), id="Excel's separator line"),
        pytest.param(CLEAN.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(CLEAN.replace("\n", "\r"), id="CR"),
        pytest.param(CLEAN.rstrip(), id="no last line end"),
        pytest.param("\n,,,\n" + CLEAN + "\n , ,,\n", id="empty rows"),
        pytest.param("[Draft] Votes, by team, in May\nName:,Q3\n\n" + CLEAN, id="title"),
        pytest.param(CLEAN.replace("bob", CLEAN.split()[0] + "\nbob"), id="repeated header"),
        pytest.param(CLEAN.replace('"\n', '",\n').replace("NA,", "NA,,"), id="trailing commas"),
        pytest.param(CLEAN.replace("NA,", "NA"), id="short row"),
        pytest.param(f"```csv\n{CLEAN}```\n", id="code fence"),
    ],
)
def test_reads_like_the_clean_file(text: str) -> None:
    assert choices(read(text)) == CHOICES


def test_a_row_has_the_line_where_it_starts() -> None:
    assert [row.line for row in read("sep=,\nTitle\n\n" + CLEAN).rows] == [5, 7]


@pytest.mark.parametrize("rationale", ['"Cheap" is not free', 'A 5" screen', 'She said "no"'])
def test_typed_quotes_are_kept(rationale: str) -> None:
    reading = read(f"person\tscenario\tchoice\trationale\nann\ts1\tNo\t{rationale}\n")
    assert choices(reading) == [("ann", "s1", "No", rationale)]


@pytest.mark.parametrize("later", ["cy,s1,No,", 'cy,s1,No,"Fine, really"'])
def test_an_unclosed_quote_is_refused_by_its_line(later: str) -> None:
    with pytest.raises(Invalid, match=r"votes\.csv: line 5 opens a quote that is never closed"):
        read(f'{CLEAN}di,s1,No,"Because\n{later}\n')


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("cy,s1,No,Late, and dear", "has 5 cells, and the header has 4"),
        ("cy,s1,No, thanks,", "has 5 cells, and the header has 4"),
        ('cy,s1,No,"He said "no", twice"', "has a stray quote in cell 4"),
        ('cy,s1,No,"He said \\"no\\""', "has a stray quote in cell 4"),
    ],
)
def test_a_row_split_wrongly_is_a_bad_row(row: str, cause: str) -> None:
    reading = read(f"{CLEAN}{row}\ndi,s1,Yes,\n")
    assert [row.person for row in reading.rows] == ["ann", "bob", "di"]
    [bad] = reading.bad_rows
    assert bad.line == 5
    assert bad.cause.startswith(cause)


def test_reads_the_longest_context_and_leaves_the_csv_module_alone() -> None:
    before, context = csv.field_size_limit(), "a," * 100_000
    [row] = read(f'person,scenario,choice,context\nann,s1,No,"{context}"').rows
    assert row.context == context
    assert csv.field_size_limit() == before


@pytest.mark.parametrize(
    ("encoding", "rationale", "guessed"),
    [
        ("utf-8-sig", "Très bien 👍", None),
        ("utf-16", "Très bien 👍", None),
        ("utf-16-be", "Très bien", None),
        ("utf-16-le", "我覺得應該先測試再發布" * 40, None),
        ("utf-32", "Très bien", None),
        ("cp1252", "José", "cp1252"),
        ("cp1252", "déjà vu", "cp1252"),
        ("cp1250", "Příliš", "cp1250"),
        ("cp1252", "It’s “fine” – ¿sí? 5 € at 20°C, não há ação", "cp1252"),
        ("mac_roman", "José prefers the café", "mac-roman"),
        ("big5", "我覺得應該先測試再發布，因為風險太高。", "big5hkscs"),
        ("gbk", "我觉得应该先测试再发布，因为风险太高。", "gb18030"),
        ("shift_jis", "リスクが高いので、先にテストしたほうがいいと思います。", "cp932"),
        ("cp1251", "Я думаю, что сначала нужно всё проверить.", "cp1251"),
    ],
    ids=lambda value: str(value)[:10],
)
def test_encodings(encoding: str, rationale: str, guessed: str | None) -> None:
    text = f'person,scenario,choice,rationale\nann,s1,No,"{rationale}"\n'
    reading = read_bytes(text.encode(encoding), "votes.csv")
    assert reading.rows[0].rationale == rationale
    assert [note.split(",")[0] for note in reading.notes] == [f"Read as {guessed}"] * bool(guessed)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accents_may_be_in_the_last_row_of_a_long_file(encoding: str) -> None:
    rows = "".join(f"ann,s{number},No,{'fine by me ' * 100}\n" for number in range(300))
    text = f"person,scenario,choice,rationale\n{rows}bo,s1,No,déjà vu\n"
    assert read_bytes(text.encode(encoding), "votes.csv").rows[-1].rationale == "déjà vu"


def test_a_named_encoding_is_used_without_a_note() -> None:
    data = "person,scenario,choice\nann,s1,同意\n".encode("big5")
    reading = read_bytes(data, "votes.csv", ReadOptions(encoding="big5"))
    assert (reading.rows[0].choice, reading.notes) == ("同意", [])


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(encoding: str) -> None:
    with pytest.raises(Invalid, match=f"--encoding '{encoding}' is not known"):
        read_bytes(CLEAN.encode(), "votes.csv", ReadOptions(encoding=encoding))


def test_mixed_encodings_are_refused_by_line() -> None:
    data = "person,scenario,choice\nZoë,s1,Sí\n".encode() + "José,s1,No\n".encode("cp1252")
    with pytest.raises(Invalid, match=r"line 3 is not valid utf-8.*--encoding"):
        read_bytes(data, "votes.csv")


@pytest.mark.parametrize("name", ["gnars", "uberx"])
def test_public_tables_read_as_the_csv_module_reads_them(name: str) -> None:
    path = shared_data(f"choices/{name}.csv")
    with path.open(encoding="utf-8") as file:
        expected = [
            (row["person"], row["scenario"], row["choice"], row["rationale"].strip())
            for row in csv.DictReader(file)
        ]
    assert choices(read_path(path)) == expected
