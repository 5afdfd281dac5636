import pandas as pd
import pytest

from cbm.production.reading import read_field


@pytest.fixture
def read(tmp_path):
    """A Field from a production table, as text or a frame, and the text of a wells table."""

    def read(production, wells=None, **options):
        if isinstance(production, pd.DataFrame):
            production = production.to_csv(index=False)
        (tmp_path / "p.csv").write_text(production, "utf-8")
        if wells:
            (tmp_path / "w.csv").write_text(wells, "utf-8")
        return read_field(tmp_path / "p.csv", wells and tmp_path / "w.csv", **options)

    return read
