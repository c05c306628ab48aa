import openpyxl
import polars as pl
import pytest

from shaftwise.errors import ShaftwiseError
from shaftwise.recordings.feature_table import read_table

ROWS = [(1.5, 1200.0, "worn", "2"), (-0.125, 3.0, "healthy", "0.5")]
CLEAN = "RMS,peak,Label,load\n1.5,1200,worn,2.0\n-0.125,3,healthy,0.5\n"


def table(path):
    return read_table(path, text=["label", "load"])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffFeatures;;;\r\n"
        + CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        CLEAN.replace("load\n", "load\ng,g,,[hp]\n\n"),
    ],
)
def test_text_tables(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    assert table(tmp_path / "t.csv").columns == ["RMS", "peak", "Label", "load"]
    assert table(tmp_path / "t.csv").rows() == ROWS


def test_workbooks_and_parquet(tmp_path):
    frame = pl.DataFrame(ROWS, ["RMS", "peak", "Label", "load"], orient="row").cast({"load": float})
    frame.write_parquet(tmp_path / "t[1].parquet")
    book = openpyxl.Workbook()
    for row in [frame.columns, *frame.rows()]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert table(tmp_path / "t[1].parquet").rows() == table(tmp_path / "t.xlsx").rows() == ROWS


@pytest.mark.parametrize("cell", ["", "n/a", "inf", "3 g"])
def test_a_cell_that_is_no_number_is_named(tmp_path, cell):
    (tmp_path / "t.csv").write_text(f"{CLEAN}{cell},1,worn,2\n")
    with pytest.raises(ShaftwiseError, match=f'row 4, RMS: "{cell}" is not a number'):
        table(tmp_path / "t.csv")
