"""The real model, with some of its bytes changed. A server of the test's own stands for the hub."""

import gzip
import json
import shutil
import sqlite3
import threading
from contextlib import ExitStack, closing
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sync_hermes.core.language.model_files import REVISION, find_model
from sync_hermes.core.settings import Settings
from tests.app.test_stored_formats import STORES
from tests.support.samples import CAUTIOUS
from tests.support.site import Site, command, command_json

TABLE = f'person,scenario,choice,rationale\nada,s,Yes,"{CAUTIOUS[0]}"\n'
IMPORT = ("import", "-", "--team", "crew")


def damage(path):
    """Damages bytes in the weights, so that the network still loads."""
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(bytes(200_000))


@pytest.fixture
def hub(tmp_path):
    """Serves the model as the hub does. Yields the environment for a client with an empty cache."""
    real = find_model(None)

    class Files(BaseHTTPRequestHandler):
        def do_HEAD(self):
            path = real.network if self.path.endswith(".onnx") else real.tokenizer
            self.send_response(200)
            self.send_header("ETag", f'"{path.stem}"')
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("Content-Length", str(path.stat().st_size))
            self.end_headers()
            return path

        def do_GET(self):
            self.wfile.write(self.do_HEAD().read_bytes())

    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "HF_HUB_OFFLINE": "0",
            "SYNC_MODEL_DIR": "",
        }
        server.shutdown()


def test_a_damaged_download_is_refused_offline_and_else_fetched_again(hub, tmp_path):
    command("signals", "-", input="Too risky.", env=hub)
    [network] = (tmp_path / "cache").rglob("*.onnx")
    damage(network)

    refused = command(*IMPORT, input=TABLE, env=hub | {"HF_HUB_OFFLINE": "1"}, check=False)
    healed = command(*IMPORT, input=TABLE, env=hub)

    assert (refused.returncode, "is damaged" in refused.stderr) == (1, True)
    assert ("is damaged" in healed.stderr, "1 new" in healed.stdout) == (True, True)
    assert network.read_bytes() == find_model(None).network.read_bytes()
    assert command_json("profile", "ada")["reasons_count"] == 1


@pytest.mark.parametrize("name", ["tokenizer.json", "model_quantized.onnx"])
def test_a_damaged_file_in_the_users_folder_is_named_and_nothing_is_recorded(tmp_path, name):
    for file in vars(find_model(None)).values():
        shutil.copyfile(file, tmp_path / file.name)
    damage(tmp_path / name)

    done = command(*IMPORT, input=TABLE, env={"SYNC_MODEL_DIR": str(tmp_path)}, check=False)

    assert (done.returncode, f"{name} is damaged" in done.stderr) == (1, True)
    assert command_json("team", "list")["teams"] == []


def test_all_that_the_last_release_read_with_a_wrong_model_is_read_again(tmp_path):
    derived = {
        "reasons": "SELECT * FROM reasons",
        "scenario_readings": "SELECT * FROM scenario_readings",
        "option_readings": "SELECT * FROM option_readings",
        "decision_log": "SELECT id, vector FROM decision_log",
        "profiles": "SELECT person_id, body FROM profiles",
    }
    misread = """
        DELETE FROM reasons;
        UPDATE scenario_readings SET vector = zeroblob(length(vector)), category = 'wrong';
        UPDATE option_readings SET vectors = zeroblob(length(vectors));
        UPDATE decision_log SET vector = zeroblob(length(vector));
    """
    key = json.loads((STORES / "0019.json").read_text("utf-8"))["encryption_key"]
    found = []
    for name, script in (("sound", ""), ("misread", misread)):
        store = tmp_path / name / "sync.db"
        store.parent.mkdir()
        store.write_bytes(gzip.decompress((STORES / "0019.db.gz").read_bytes()))
        with closing(sqlite3.connect(store)) as db:
            db.executescript(script)
        settings = replace(Settings.from_environment(), home=store.parent, encryption_key=key)
        with ExitStack() as stack:
            site = Site(settings, stack)
            found.append({table: sorted(site.sql(query)) for table, query in derived.items()})

    assert (found[1] == found[0], all(found[0].values())) == (True, True)
