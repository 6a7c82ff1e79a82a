"""What is derived from the choices is learned again when a release changes the method."""

import gzip
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sync_hermes.api.backups import RESTORE
from sync_hermes.api.profiles import DISPUTE_SIGNAL, WITHDRAW_QUOTE
from sync_hermes.app import relearning
from sync_hermes.core.language.model_files import find_model
from tests.app.test_stored_formats import STORES
from tests.support.profiles import figures, signal
from tests.support.samples import CAUTIOUS, THRIFTY, rows_of
from tests.support.site import command

CHOICES = rows_of("careful", CAUTIOUS[:4]) + rows_of("frugal", THRIFTY[:2])
OTHER_TENANTS = rows_of("frugal", THRIFTY[:1])


@pytest.fixture
def released(site, tmp_path):
    """Holds the store of the first release, whose texts are read again when it is next opened."""
    backup = tmp_path / "backup.db"
    backup.write_bytes(gzip.decompress((STORES / "0019.db.gz").read_bytes()))
    site.operator.call(RESTORE, path=str(backup))
    return site


def test_every_tenant_gets_the_profiles_of_a_fresh_import(site):
    tenants, fresh = {"default": CHOICES, "other": OTHER_TENANTS}, {}
    for tenant, rows in tenants.items():
        (own := site.beside(tenant=tenant)).record(rows)
        fresh[tenant] = {row["person"]: figures(own.profile(row["person"])) for row in rows}
    for derived in ("reasons", "scenario_readings", "profiles", "learned"):
        site.sql(f"DELETE FROM {derived}")

    for tenant, rows in tenants.items():
        upgraded = site.beside(tenant=tenant)

        assert {name: figures(upgraded.profile(name)) for name in fresh[tenant]} == fresh[tenant]
        assert upgraded.record(rows).unchanged == len(rows)


def test_of_processes_that_meet_it_together_one_relearns_and_all_answer_anew(released):
    released.sql("DELETE FROM profiles")

    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda _: command("profile", "ada", "--json"), range(3)))

    assert sum("team 1 of" in run.stderr for run in runs) == 1
    assert all(json.loads(run.stdout)["signals"][0]["share"] > 0 for run in runs)
    assert command("profile", "ada").stderr == ""


def test_without_the_model_the_old_profiles_are_served_until_it_comes(
    released, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(relearning, "RETRY_SECONDS", 0.05)
    old_version = released.sql("SELECT version FROM learned")
    site = released.beside(model_dir=tmp_path / "model")

    old = site.profile("ada")
    assert site.sql("SELECT version FROM learned") == old_version
    [retrying] = [one for one in threading.enumerate() if one.name == "relearning"]
    (tmp_path / "coming").mkdir()
    for file in vars(find_model(None)).values():
        shutil.copy(file, tmp_path / "coming")
    (tmp_path / "coming").rename(tmp_path / "model")
    retrying.join(timeout=120)

    assert "SYNC_MODEL_DIR" in caplog.text
    assert (old.signals[0].name, old.choices_count) == ("thrift", 3)
    assert site.sql("SELECT version FROM learned") != old_version
    assert site.profile("ada").signals[0].name == "thrift"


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
