import httpx2
import jsonschema

from sync_hermes.api.operation import PREFIX
from sync_hermes.api.reference import reference
from sync_hermes.api.registry import OPERATIONS
from tests.needs import ROOT
from tests.support.samples import CAUTIOUS, rows_of


def test_the_committed_reference_is_current():
    assert (ROOT / "docs/api.md").read_text("utf-8") == reference(), "run `make reference`"


def test_the_reference_is_served_without_a_key_and_loads_nothing_from_elsewhere(sqlite_site):
    page = httpx2.get(f"{sqlite_site.url}/api/docs", timeout=60).text

    assert all(f"<h2>{operation.name}</h2>" in page for operation in OPERATIONS)
    assert "src=" not in page


def test_a_real_reply_fits_the_openapi_description(sqlite_site):
    sqlite_site.record(rows_of("member", CAUTIOUS))
    described = httpx2.get(f"{sqlite_site.url}/api/openapi.json", timeout=60).json()
    responses = described["paths"][f"{PREFIX}/profile"]["get"]["responses"]
    schema = responses["200"]["content"]["application/json"]["schema"]
    validator = jsonschema.Draft202012Validator({**schema, "components": described["components"]})

    reply = sqlite_site.member("member").get("/profile").json()

    assert list(validator.iter_errors(reply)) == []
    assert not validator.is_valid({**reply, "signals": [{}]})
    assert sum(map(len, described["paths"].values())) == sum(bool(op.route) for op in OPERATIONS)
