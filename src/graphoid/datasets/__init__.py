"""The data that the book analyzes. NOTICE.md, beside this file, gives origins and licenses."""

from pathlib import Path
from typing import TYPE_CHECKING

from graphoid.errors import unknown

if TYPE_CHECKING:
    import pandas as pd


def dataset(name: str) -> "pd.DataFrame":
    """A fresh copy of one of the book's data sets, which its bibliography lists and credits.

    >>> dataset("sachs_observational").shape
    (853, 11)
    """
    import pandas as pd

    files = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.csv"))}
    if name not in files:
        raise unknown("data set", name, files)
    return pd.read_csv(files[name])
