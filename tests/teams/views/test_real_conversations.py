"""Checks the views against a recount. Gnars is slow to import, so `test_real_data.py` has it."""

import pytest

from tests.needs import shared_data
from tests.support.recount import check_counts
from tests.support.site import command


@pytest.mark.parametrize("name", ["brexit", "ubi", "housing", "biodiversity", "uberx"])
def test_counts_equal_an_independent_recount(name):
    path = shared_data(f"choices/{name}.csv")

    command("import", path, "--team", name)

    check_counts(name, path)
