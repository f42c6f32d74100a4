import os
from pathlib import Path

import pytest
from hypothesis import settings

# The first example of a test may compile a kernel, so there is no deadline.
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

TEST_DATA = os.environ.get("CHATTERGRAM_TEST_DATA")


@pytest.fixture(scope="session")
def data_folder():
    """The folder of public corpora; a test that asks for it is skipped without them."""
    if not TEST_DATA:
        pytest.skip("CHATTERGRAM_TEST_DATA does not name the folder of public corpora")
    return Path(TEST_DATA).resolve()
