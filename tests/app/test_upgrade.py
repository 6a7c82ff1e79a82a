"""`store_0002.jsonl` is every row that commit 391ea19 stored for the made-up choices below."""

import base64
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest
from alembic.command import upgrade
from sqlalchemy import LargeBinary, func, insert, select

from sync_hermes.api.profiles import DISPUTE_SIGNAL, WITHDRAW_QUOTE
from sync_hermes.app import relearning
from sync_hermes.app.migrations import alembic_config
from sync_hermes.core.database import Database
from sync_hermes.core.schema import Instant, metadata
from sync_hermes.core.sql import is_sqlite
from sync_hermes.language.model_files import find_model
from tests.support.profiles import figures, signal
from tests.support.samples import CAUTIOUS, THRIFTY, rows_of
from tests.support.site import Site, command

CHOICES = rows_of("careful", CAUTIOUS[:4]) + rows_of("frugal", THRIFTY[:2])
OTHER_TENANTS = rows_of("frugal", THRIFTY[:1])
DECODERS = {LargeBinary: base64.b64decode, Instant: datetime.fromisoformat}


@pytest.fixture
def open_released(any_settings):
    """Opens, with today's code, a store as the release left it."""
    with closing(Database(any_settings)) as database, database.connect() as db:
        upgrade(alembic_config(db), "0002")
        for line in Path(__file__).with_name("store_0002.jsonl").read_text("utf-8").splitlines():
            name, row = json.loads(line)
            table = metadata.tables[name]
            for column in table.c:
                if (decode := DECODERS.get(type(column.type))) and row[column.name]:
                    row[column.name] = decode(row[column.name])
            db.execute(insert(table), row)
            if (serial := table.autoincrement_column) is not None and not is_sqlite(db):
                db.execute(select(func.setval(f"{name}_{serial.name}_seq", func.max(serial))))
        db.commit()
    with ExitStack() as stack:
        yield lambda **settings: Site(replace(any_settings, **settings), stack)


def test_a_released_store_gets_the_profiles_of_a_fresh_import(open_released):
    for tenant, rows in (("default", CHOICES), ("other", OTHER_TENANTS)):
        upgraded, fresh = open_released(tenant=tenant), open_released(tenant=f"fresh {tenant}")
        fresh.record(rows)

        for person in {row["person"] for row in rows}:
            assert figures(upgraded.profile(person)) == figures(fresh.profile(person))
        assert upgraded.record(rows).unchanged == len(rows)


def test_of_processes_that_meet_it_together_one_relearns_and_all_answer_anew(open_released):
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: command("profile", "careful", "--json"), range(3)))

    assert sum("team 1 of 2" in run.stderr for run in runs) == 1
    assert all(json.loads(run.stdout)["signals"][0]["share"] > 0 for run in runs)
    assert command("profile", "careful").stderr == ""


def test_without_the_model_the_old_profiles_are_served_until_it_comes(
    open_released, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(relearning, "RETRY_SECONDS", 0.05)
    site = open_released(model_dir=tmp_path / "model")

    old = site.profile("careful")
    [retrying] = [one for one in threading.enumerate() if one.name == "relearning"]
    (tmp_path / "coming").mkdir()
    for file in vars(find_model(None)).values():
        shutil.copy(file, tmp_path / "coming")
    (tmp_path / "coming").rename(tmp_path / "model")
    retrying.join(timeout=120)

    assert "SYNC_MODEL_DIR" in caplog.text
    assert (old.signals[0].name, old.signals[0].share, old.changes) == ("caution", 0, [])
    assert site.profile("careful").signals[0].share > 0


def test_an_empty_store_is_current_without_the_model(any_settings, tmp_path):
    done = command("team", "list", env={"SYNC_MODEL_DIR": str(tmp_path)})

    assert done.stderr == ""


def test_corrections_outlast_another_reading_of_the_texts(site):
    site.record(CHOICES)
    # Other weights had cut this quote shorter, and taken it for another signal.
    site.sql(
        "UPDATE reasons SET quote = 'without a backup plan', signal = 'care' "
        f"WHERE quote = '{CAUTIOUS[1]}' AND signal = 'caution'"
    )
    site.sql(f"DELETE FROM reasons WHERE quote = '{CAUTIOUS[1]}'")
    site.operator.call(WITHDRAW_QUOTE, person="careful", quote="without a backup plan")
    site.operator.call(DISPUTE_SIGNAL, person="careful", signal="caution")
    site.sql("UPDATE learned SET version = 'other weights'")

    profile = site.beside().profile("careful")

    assert site.sql(f"SELECT signal FROM reasons WHERE quote = '{CAUTIOUS[1]}'")
    assert (signal(profile, "caution").reasons, signal(profile, "caution").disputed) == (3, True)
