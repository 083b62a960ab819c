import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from covary.errors import CovaryError


def write_book(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.active = len(sheets) - 1
    book.save(folder.root / "d.xlsx")
    return book


def test_a_table_is_found_in_a_workbook(folder):
    rows = [
        ["Title"],
        [],
        [None, "id", "x"],
        [None, 7, 1.25],
        [],
        [None, 8, "2,5"],
        [None, 9, "#DIV/0!"],
        ["Note. Ours"],
    ]
    write_book(folder, hidden=[["id", "x"], [1, 0], [2, 0]], cover=[["Read me"]], data=rows)
    assert folder.column(None, "x", file="d.xlsx") == [1.25, 2.5, None]
    assert folder.clean(None, "x", file="d.xlsx", id="id").sample.case(1).id == "8"
    assert folder.column(None, "x", file="d.xlsx", sheet="Hidden") == [0, 0]
    with pytest.raises(CovaryError, match=r'line 2.*Did you mean "data"'):
        folder.clean(None, "x", file="d.xlsx", sheet="dat")


def test_a_merged_cell_holds_for_each_of_its_rows(folder):
    book = write_book(folder, data=[["arm", "x"], ["a", 1], [None, 2], ["b", 3]])
    book.active.merge_cells("A2:A3")
    book.save(folder.root / "d.xlsx")
    assert folder.column(None, "arm", file="d.xlsx") == ["a", "a", "b"]


def test_an_opendocument_sheet(folder):
    cells = [
        'office:value-type="string" office:string-value="x"',
        *(f'office:value-type="float" office:value="{v}"' for v in (1.5, 2)),
    ]
    rows = "".join(f"<table:table-row><table:table-cell {cell}/></table:table-row>" for cell in cells)
    with zipfile.ZipFile(folder.root / "d.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<office:body><table:table table:name="a">{rows}</table:table></office:body>')
    assert folder.column(None, "x", file="d.ods") == [1.5, 2]


@pytest.fixture
def spss(folder):
    columns = {"sex": [2, 1, 9, 1], "load": [1, 2, 3, 3], "rating": [1, 4, 7, 8], "pay": [5, 997, 6, 7]}
    pyreadstat.write_sav(
        pd.DataFrame(columns, dtype=float),
        folder.root / "d.sav",
        column_labels={"pay": "hourly pay", "load": "How busy are you?"},
        missing_ranges={"sex": [9], "pay": [{"lo": 990, "hi": 999}]},
        variable_value_labels={
            "sex": {1: "Male", 2: "Female", 9: "Refused"},
            "load": {1: "Low", 2: "Medium", 3: "High"},
            "rating": {1: "Never", 7: "Always", 8: "Don’t know"},
        },
    )
    return lambda name, **rules: folder.column(None, name, file="d.sav", variables={name: rules})


def test_spss_codes_and_labels_are_honoured(folder, spss):
    assert spss("sex") == ["Female", "Male", None, "Male"]
    assert spss("pay") == [5, None, 6, 7]
    assert spss("rating", missing=["don't know"]) == [1, 4, 7, None]
    assert spss("load", type="numeric") == [1, 2, 3, 3]
    dataset = folder.clean(None, "load", "pay", file="d.sav", variables={"load": {"type": "categorical"}})
    load, pay = dataset.sample.variables.values()
    assert (load.levels, load.label, load.wording) == (("Low", "Medium", "High"), "load", "How busy are you?")
    assert (pay.label, dataset.flow.blanked[0].coded) == ("hourly pay", 1)


def test_a_condition_knows_a_category_by_code_or_label(folder, spss):
    conditions = folder.clean(None, file="d.sav", where=["sex == 1", "sex == 'male'"]).conditions
    assert [found.rows.tolist() for found in conditions.values()] == [[False, True, False, True]] * 2


@pytest.mark.parametrize(("name", "message"), [("load", "type: numeric"), ("rating", "Don’t know")])
def test_labels_that_leave_a_doubt_are_refused(spss, name, message):
    with pytest.raises(CovaryError, match=message):
        spss(name)


def test_stata_missing_letters_are_missing(folder):
    frame = pd.DataFrame({"x": [1.5, "a", 2.5], "y": [1.0, 2, 3]})
    pyreadstat.write_dta(frame, folder.root / "d.dta", missing_user_values={"x": ["a"]})
    assert folder.column(None, "x", file="d.dta") == [1.5, None, 2.5]


def test_parquet_types(folder):
    columns = {
        "single": pa.array([0.1, None, None, 2.7], pa.float32()),
        "size": pa.DictionaryArray.from_arrays(pa.array([1, 0, None, 1]), ["small", "large"]),
        "flag": [True, False, None, None],
        "id": [2**60 + 1, 2**60 + 2, None, 3],
    }
    pq.write_table(pa.table(columns), folder.root / "d.parquet")
    assert folder.column(None, "single", file="d.parquet") == [0.1, None, 2.7]
    sample = folder.clean(None, "size", "flag", file="d.parquet", id="id").sample
    assert [variable.levels for variable in sample.variables.values()] == [("small", "large"), ("FALSE", "TRUE")]
    assert sample.case(0).id == str(2**60 + 1)


@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods", "sav", "dta", "sas7bdat", "parquet"])
def test_a_damaged_file_is_named(folder, ending):
    (folder.root / f"d.{ending}").write_text("x,y\n1,2\n")
    with pytest.raises(CovaryError, match=f"d.{ending}: This cannot be read as"):
        folder.clean(None, "x", file=f"d.{ending}")


def test_a_late_subtotal_in_a_workbook_is_refused(folder):
    rows = [["North", 1, 2]] * 1200 + [["North Total", 1200, 2400]] + [["South", 3, 4]] * 50
    pd.DataFrame(rows, columns=["region", "x", "y"]).to_excel(folder.root / "d.xlsx", index=False)
    with pytest.raises(CovaryError, match=r"line 1202: .* is a subtotal"):
        folder.column(None, "x", file="d.xlsx")
