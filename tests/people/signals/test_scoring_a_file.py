import pytest

from sync_hermes.people.signals.catalog import NAMES
from tests.support.samples import CAUTIOUS, THRIFTY
from tests.support.site import command, command_json

LINES = [THRIFTY[0], "", f"One\x0cline\u2028only. {CAUTIOUS[0]}", "  "]
TEXT = "\n".join(LINES) + "\n"


def test_each_line_gets_twelve_scores_however_the_file_was_saved(tmp_path):
    clean = command_json("signals", "-", input=TEXT)

    assert [list(scores) for scores in clean["texts"]] == [list(NAMES)] * 4
    highest = [any(one.values()) and max(one, key=one.get) for one in clean["texts"]]
    assert highest == ["thrift", False, "caution", False]
    for encoding, line_end in (("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\r")):
        (tmp_path / "texts").write_bytes(TEXT.replace("\n", line_end).encode(encoding))
        assert command_json("signals", tmp_path / "texts") == clean


def test_a_long_file_keeps_its_order_through_a_service(sqlite_site):
    sqlite_site.member("member")
    env = {"SYNC_URL": sqlite_site.url, "SYNC_API_KEY": sqlite_site.key("member", human=True)}

    table = command("signals", "-", input="\n" * 1_200 + THRIFTY[0], env=env).stdout

    assert table.splitlines()[-1].split()[:3] == ["1201", "It", "is"]
    assert table.count("thrift") == 1


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("déjà vu\n".encode() + b"caf\xe9\n", "line 2 is not valid utf-8"),
        (b"fine\n" + b"x" * 200_001, "line 2 has over 200,000 characters"),
        (b"\n" * 100_001, "over 100,000 lines"),
        (None, "cannot be read"),
    ],
    ids=["encoding", "long line", "many lines", "missing"],
)
def test_a_file_that_cannot_be_scored_says_why(tmp_path, content, told):
    if content:
        (tmp_path / "texts").write_bytes(content)

    done = command("signals", tmp_path / "texts", "--json", check=False)

    assert (done.returncode, done.stdout) == (1, "")
    assert told in done.stderr
