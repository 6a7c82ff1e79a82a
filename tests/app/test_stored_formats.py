"""Each file in `stores/` is a store as a release left it. Add to them, and never change one."""

import gzip
import json
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

from sync_hermes.api.audit import VERIFY_AUDIT
from sync_hermes.api.backups import RESTORE
from sync_hermes.api.personal import EXPORT_PERSON
from sync_hermes.api.profiles import GET_PROFILE
from sync_hermes.core.settings import Settings
from tests.support.site import Site

STORES = Path(__file__).with_name("stores")


@pytest.fixture(params=sorted(path.stem for path in STORES.glob("*.json")))
def stored(request):
    content = gzip.decompress((STORES / f"{request.param}.db.gz").read_bytes())
    return content, json.loads((STORES / f"{request.param}.json").read_text("utf-8"))


def check_is_whole(site, known):
    herself = site.as_holder_of(known["key"])
    data = herself.call(EXPORT_PERSON).model_dump(mode="json")["data"]

    for old, new in zip(known["choices"], data["choices"], strict=True):
        assert old.items() <= new.items()
    assert data["contexts"][0]["text"] == known["context"][0]["text"]
    assert [kind for kind, count in known["counts"].items() if len(data[kind]) < count] == []
    assert herself.call(GET_PROFILE).choices_count == len(known["choices"])
    assert site.operator.call(VERIFY_AUDIT, head=known["audit_head"]).ok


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

    check_is_whole(site, known)
