"""Each file in `stores/` is a store as a release left it. Add to them, and never change one."""

import gzip
import json
import re
import sqlite3
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import pytest

from sync_hermes.api.audit import VERIFY_AUDIT
from sync_hermes.api.backups import RESTORE
from sync_hermes.api.personal_data import EXPORT_PERSON
from sync_hermes.api.profiles import GET_PROFILE
from sync_hermes.app.backups.create import opened
from sync_hermes.app.migrations import VERSION_TABLE, upgrade_to
from sync_hermes.core.settings import Settings
from tests.support.samples import THRIFTY
from tests.support.site import Site

STORES = Path(__file__).with_name("stores")


@pytest.fixture(params=sorted(path.stem for path in STORES.glob("*.json")))
def stored(request):
    content = gzip.decompress((STORES / f"{request.param}.db.gz").read_bytes())
    return content, json.loads((STORES / f"{request.param}.json").read_text("utf-8"))


def check_is_whole(site, known):
    site.service.jobs.run_due()  # An upgrade drops the snapshots, and has a job make them again.
    herself = site.as_holder_of(known["key"])
    data = herself.call(EXPORT_PERSON).model_dump(mode="json")["data"]

    for old, new in zip(known["choices"], data["choices"], strict=True):
        assert old.items() <= new.items()
    assert data["contexts"][0]["text"] == known["context"][0]["text"]
    assert [kind for kind, count in known["counts"].items() if len(data[kind]) < count] == []
    assert herself.call(GET_PROFILE).choices_count == len(known["choices"])
    assert site.operator.call(VERIFY_AUDIT, head=known["audit_head"]).ok
    # Only its meaning ties this to a reason of hers, so that reason must have got its vector.
    found = herself.call(GET_PROFILE, situation="Should we pick the less costly bid?").precedents
    assert THRIFTY[2] in found[0].rationale


def schema_of(path):
    with closing(sqlite3.connect(path)) as db:
        rows = db.execute("SELECT sql FROM sqlite_master WHERE sql > ''")
        return sorted(re.sub(r"\s+", " ", sql) for (sql,) in rows)


def test_the_migrations_up_to_its_format_make_its_schema(stored, tmp_path):
    (tmp_path / "released.db").write_bytes(stored[0])
    with closing(sqlite3.connect(tmp_path / "released.db")) as released:
        [(revision,)] = released.execute(f"SELECT version_num FROM {VERSION_TABLE}")

    with opened(tmp_path / "new.db") as db:
        upgrade_to(db, revision)

    assert schema_of(tmp_path / "new.db") == schema_of(tmp_path / "released.db")


def test_it_opens_where_it_lies(stored):
    content, known = stored
    settings = replace(Settings.from_environment(), encryption_key=known["encryption_key"])
    settings.home.mkdir()
    (settings.home / "sync.db").write_bytes(content)

    with ExitStack() as stack:
        check_is_whole(Site(settings, stack), known)


def test_it_is_restored_into_either_database(stored, site, tmp_path):
    content, known = stored
    site = site.beside(encryption_key=known["encryption_key"])
    (tmp_path / "backup.db").write_bytes(content)

    site.operator.call(RESTORE, path=str(tmp_path / "backup.db"))

    check_is_whole(site.beside(), known)  # It is brought up to date when it is next opened.
