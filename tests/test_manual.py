"""The manual's commands, links and tables agree with the code. Its examples run in tests/walks."""

import re
from urllib.parse import unquote, urlsplit

import pytest

from sync_hermes.api.fleet import roster
from sync_hermes.work.ledger.states import TRANSITIONS
from tests.needs import ROOT
from tests.support.command_check import problems_in
from tests.support.manual import PAGES, anchors_in, links_in, spans_in

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def broken_links(page):
    def leads_somewhere(link):
        target = page.parent / unquote(link.path) if link.path else page
        return target.exists() and (
            not link.fragment or link.fragment in anchors_in(text_of(target))
        )

    links = map(urlsplit, links_in(text_of(page)))
    return [link.geturl() for link in links if not link.scheme and not leads_somewhere(link)]


def missing_pages(text):
    named = re.findall(r"(?<![\w/@])docs/[\w/-]+\.md", text)
    return [name for name in named if not (ROOT / name).is_file()]


@every_page
def test_the_command_line_accepts_every_command_shown(page):
    assert problems_in(text_of(page)) == []


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("```sh\nsync-hermes tasks list\n```", "No such command 'tasks'"),
        ("```sh\nsync-hermes task list \\\n  --stale  # comment\n```", "No such option: --stale"),
        ("```sh\nsync-hermes task create 'Count them'\n```", "Missing option '--team'"),
        ("```sh\nsync-hermes task show\n```", "Missing argument"),
        ("```sh\nsync-hermes task show t1 t2\n```", "Unexpected arguments: t2"),
        ("```sh\nsync-hermes task review t1 fine\n```", "'fine' is not one of"),
        ("```sh\nexport KEY=$(sync-hermes key create me --admin)\n```", "No such option: --admin"),
        ("- So:\n\n  ```sh\n  .venv/bin/sync-hermes serve --tls\n  ```", "No such option: --tls"),
        ("Run `sync-hermes audit verify --tail X`.", "No such option: --tail"),
        ("Run `audit verify\n--head`.", "requires an argument"),
        ("| Who |\n|---|\n| `team members work --stale` |", "No such option: --stale"),
        ("Run `hermes install --url URL --stale`.", "No such option: --stale"),
        ("Run `fleet cost --by agent`.", "Missing option '--team'"),
        ("Run `forget --all`.", "No such command 'forget'"),
        ("Run `task forget`.", "No such command 'forget'"),
        ("Run `audit verify`, as the operator with `--person`.", "--person: no command"),
    ],
)
def test_a_wrong_command_is_found(text, problem):
    [found] = problems_in(text)

    assert problem in found


@every_page
def test_every_link_leads_to_a_file_and_its_heading(page):
    assert broken_links(page) == []


def test_a_broken_link_is_found(tmp_path):
    (tmp_path / "other.md").write_text("## The `seal`\n```sh\n# A comment\n```")
    broken = ["gone.md", "other.md#a-comment", "#the-seal", "gone.png"]
    links = [f"[a\nlink]({target})" for target in ("other.md#the-seal", *broken[:-1])]
    (page := tmp_path / "page.md").write_text(f"{' '.join(links)} ![A picture](gone.png)")

    assert broken_links(page) == broken


def test_the_readme_lists_every_page():
    listed = {ROOT / urlsplit(link).path for link in links_in(text_of("README.md"))}

    assert set(PAGES) - listed == {ROOT / "README.md"}


def test_every_page_that_the_code_names_exists():
    sources = [path for path in (ROOT / "src").rglob("*.*") if path.suffix != ".pyc"]
    files = [*filter(lambda path: path.is_file(), sources), ROOT / "Dockerfile", ROOT / "Makefile"]
    missing = {path: missing_pages(path.read_text("utf-8", "replace")) for path in files}

    assert {path: names for path, names in missing.items() if names} == {}
    assert missing_pages("See docs/api.md and docs/running/gone.md.") == ["docs/running/gone.md"]


def test_every_path_that_the_design_names_exists():
    spans = spans_in(text_of("docs/design.md"))
    paths = [span for span in spans if re.fullmatch(r"\w+/[\w/.]*", span)]
    folders = ROOT, ROOT / "src/sync_hermes"

    assert "app/wiring.py" in paths
    assert [path for path in paths if not any((it / path).exists() for it in folders)] == []


def test_the_table_of_states_is_the_codes():
    section = text_of("docs/reference/ledger.md").partition("## States")[2].partition("##")[0]
    rows = [re.findall(r"`(\w+)`", row) for row in section.splitlines() if row.startswith("| `")]

    assert {start: set(to) for start, *to in rows} == {s: to - {s} for s, to in TRANSITIONS.items()}


def test_the_reference_has_every_field_of_a_roster():
    schema = roster.Roster.model_json_schema()
    fields = {
        name for part in (schema, *schema["$defs"].values()) for name in part.get("properties", ())
    }

    assert fields - set(spans_in(text_of("docs/reference/fleet.md"))) == set()
