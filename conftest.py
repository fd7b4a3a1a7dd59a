import matplotlib
import matplotlib.font_manager  # or the first notebook may announce the font cache
import pytest

import graphoid

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def _doctest_names(doctest_namespace):
    doctest_namespace["gd"] = graphoid
