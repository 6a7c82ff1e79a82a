import re
import subprocess
import sys

import httpx2
import pytest

from sync_hermes.api.operation import PREFIX
from sync_hermes.core.language.model_files import find_model
from sync_hermes.core.sockets import listen
from tests.support.samples import CAUTIOUS, row, rows_of
from tests.support.site import command, command_json, server_process

TABLE = """\
person,question,options,choice,rationale,decided_at
first,Ship it?,Yes|No,No,It is far too risky without a backup.,2025-01-05
second,Ship it?,,Yes,,2025-01-06
"""


def modules_imported_by(*arguments):
    run = [sys.executable, "-X", "importtime", *arguments]
    done = subprocess.run(run, capture_output=True, text=True, check=True)
    return set(re.findall(r"\| +([\w.]+)$", done.stderr, re.MULTILINE))


def test_help_loads_no_command_and_loading_one_imports_nothing_heavy():
    load_all = (
        "import typer; from sync_hermes.surfaces.cli.main import command_line;"
        "dict(typer.main.get_command(command_line()).commands)"
    )

    for_help = modules_imported_by("-m", "sync_hermes", "--help")
    for_commands = modules_imported_by("-c", load_all)

    assert "sync_hermes.surfaces.cli.options" in for_commands - for_help
    assert not (for_help | for_commands) & {"sqlalchemy", "numpy", "starlette", "httpx2", "mcp"}


def test_an_import_names_its_bad_rows_and_can_skip_them(tmp_path):
    path = tmp_path / "choices.csv"
    path.write_text(TABLE + ",Ship it?,,No,,\nthird,Ship it?,,Perhaps,,\n")

    refused = command("import", path, "--team", "crew", "--json", check=False)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "line 4" in refused.stderr
    assert command_json("team", "list")["teams"] == []

    taken = command_json("import", path, "--team", "crew", "--skip-bad")
    assert (taken["choices"], taken["people"], taken["scenarios"]) == (2, 2, 1)
    assert [bad["line"] for bad in taken["skipped"]] == [4, 5]


def test_a_person_works_against_a_service_with_their_own_key(sqlite_site):
    command("team", "add-member", "crew", "first", "--role", "admin")
    key = command("key", "create", "first", "--human").stdout.strip()
    env = {"SYNC_URL": sqlite_site.url + "/", "SYNC_API_KEY": key, "SYNC_HOME": "/dev/null/unused"}

    imported = command("import", "-", "--team", "crew", input=TABLE, env=env)
    command("choice", "add", "--team", "crew", "--question", "Paint?", "--choice", "Red", env=env)
    newest, _ = command_json("choice", "list", env=env)["choices"]
    command("choice", "delete", newest["id"], env=env)

    assert (
        imported.stdout == "2 choices by 2 people in 1 scenario: 2 new, 0 updated, 0 unchanged.\n"
    )
    assert (newest["question"], newest["choice"]) == ("Paint?", "Red")
    assert command_json("profile", env=env)["choices_count"] == 1
    assert command("profile", "second", env=env, check=False).returncode == 1
    [own] = command_json("key", "list", env=env)["keys"]
    command("key", "revoke", own["id"], env=env)
    assert "revoked" in command("profile", env=env, check=False).stderr
    assert "delete_choice" in command("audit", "list", "--person", "first").stdout


def test_stored_text_cannot_steer_the_terminal(sqlite_site):
    hostile = (
        "It is too risky and dangerous \x1b]0;title\x07\x1b[31m [bold]x[/wrong] \x9b2J to go on."
    )
    sqlite_site.record([*rows_of("member", CAUTIOUS[:3]), row(scenario="[/]", rationale=hostile)])

    shown = command("profile", "member").stdout + command("choice", "list", "member").stdout

    assert "[bold]x" in shown
    assert not re.search("[\x1b\x07\x9b]", shown)


@pytest.mark.parametrize(
    ("arguments", "env", "code", "cause"),
    [
        (["profile", "nobody"], {}, 1, "no person 'nobody'"),
        (["profile"], {}, 1, "Name the person"),
        (["import", "absent.csv", "--team", "crew"], {}, 1, "absent.csv"),
        (["key", "create", "nobody", "--scope", "all"], {}, 1, "ledger"),
        (["team", "list"], {"SYNC_RATE_LIMIT": "many"}, 1, "SYNC_RATE_LIMIT"),
        (["team", "list"], {"SYNC_URL": "http://127.0.0.1:8420"}, 1, "SYNC_API_KEY"),
        (["team", "list"], {"SYNC_URL": "localhost", "SYNC_API_KEY": "k"}, 1, "should look like"),
        (["team", "list"], {"SYNC_URL": "http://127.0.0.999", "SYNC_API_KEY": "k"}, 1, "look like"),
        (["import", "choices.csv"], {}, 2, "--team"),
        (["team", "add-member", "crew", "p", "--role", "king"], {}, 2, "owner"),
    ],
)
def test_a_refusal_is_one_message_and_an_exit_code(arguments, env, code, cause):
    done = command(*arguments, "--json", env=env, check=False)

    assert (done.returncode, done.stdout) == (code, "")
    assert cause in done.stderr


def test_serve_names_a_port_that_is_taken():
    with listen("127.0.0.1", 0) as taken:
        done = command("serve", "--port", taken.getsockname()[1], check=False)

    assert (done.returncode, "--port" in done.stderr) == (1, True)


def test_without_the_hub_the_model_comes_from_a_folder(tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    files = find_model(None)
    (folder / "tokenizer.json").symlink_to(files.tokenizer)
    (folder / "model_quantized.onnx").symlink_to(files.network)
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty"), "SYNC_MODEL_DIR": ""}
    importing = ("import", "-", "--team", "crew")

    refused = command(*importing, input=TABLE, env=offline, check=False)
    command(*importing, input=TABLE, env=offline | {"SYNC_MODEL_DIR": str(folder)})

    assert (refused.returncode, "set SYNC_MODEL_DIR" in refused.stderr) == (1, True)
    assert command_json("profile", "first")["reasons_count"] == 1


def test_the_demo_shows_two_contrasting_people_and_serves_them_from_its_own_store():
    with server_process("demo", env={}) as (process, url):
        shown = ""
        while "import --help" not in shown:
            shown += process.stdout.readline()
        key = re.search(r"SYNC_API_KEY=(\S+)", shown)[1]
        served = httpx2.get(f"{url}{PREFIX}/profile", headers={"Authorization": f"Bearer {key}"})
        first_page = httpx2.post(re.search(r"\S+/sign-in/\S+", shown)[0], follow_redirects=True)

    assert "waits for your review" in first_page.text
    assert "made up" in shown
    assert re.findall(r"lead with (\w+)", shown) == ["caution", "exploration"]
    assert served.json()["signals"][0]["established"]
    assert command_json("team", "list")["teams"] == []
