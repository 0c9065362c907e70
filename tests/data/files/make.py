"""Writes the generated files in this folder. It needs pyarrow, xlwt and odfpy; the tests do not."""

from datetime import date, time
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P

HERE = Path(__file__).parent
X, V = [0, 1, 2, 3, 4], [1, 3, 2, 5, 4]

gappy = pd.DataFrame({"x": [0, 1, None, 2, 3, 4], "v": [1, 3, 9, 2, 5, 4]})
gappy.dropna().to_parquet(HERE / "index.parquet")
base = pd.DataFrame({"x": X, "v": V})
base.assign(odd=pd.period_range("2020", periods=5, freq="M")).to_parquet(HERE / "period.parquet")
base.assign(at=pd.date_range("1970-01-02", periods=5, tz="+05:30")).to_parquet(
    HERE / "zone.parquet"
)
doses = pd.Categorical(
    ["low", "none", "high", "low", "none"], ["none", "low", "high"], ordered=True
)
base.assign(dose=doses).to_parquet(HERE / "ordered.parquet")
for name, odd in {
    "decimal256": pa.array([Decimal("1.5")] * 5, pa.decimal256(50, 2)),
    "json": pa.array(["{}"] * 5, pa.json_()),
}.items():
    pq.write_table(pa.table({"x": X, "v": V, "odd": odd}), HERE / f"{name}.parquet")

sheet = (book := xlwt.Workbook()).add_sheet("data")
for column, name in enumerate(["day", "at", "x", "v", "batch"], 1):
    sheet.write(0, column, name)
for x, v in zip(X, V, strict=True):
    sheet.write(x + 1, 1, date(1970, 1, x + 1), xlwt.easyxf(num_format_str="dd/mm/yyyy"))
    sheet.write(x + 1, 2, time(3 * x), xlwt.easyxf(num_format_str="hh:mm"))
    sheet.write(x + 1, 3, x)
    sheet.write(x + 1, 4, v + 0.123456789012)
sheet.write_merge(1, 5, 5, 5, 7)
sheet.row(4).hidden = True
book.save(HERE / "base.xls")

document = OpenDocumentSpreadsheet()
document.spreadsheet.addElement(table := Table(name="data"))
table.addElement(row := TableRow())
for name in ["day", "at", "x", "v", "batch"]:
    row.addElement(cell := TableCell(valuetype="string"))
    cell.addElement(P(text=name))
for x, v in zip(X, V, strict=True):
    table.addElement(row := TableRow(visibility="collapse" if x == 3 else "visible"))
    row.addElement(TableCell(valuetype="date", datevalue=f"1970-01-0{x + 1}"))
    row.addElement(TableCell(valuetype="time", timevalue=f"PT{3 * x:02}H00M00S"))
    row.addElement(TableCell(valuetype="float", value=x))
    row.addElement(TableCell(valuetype="float", value=v + 0.123456789012))
    merged = TableCell(valuetype="float", value=7, numberrowsspanned=5)
    row.addElement(CoveredTableCell() if x else merged)
table.addElement(row := TableRow(numberrowsrepeated=1_000_000))
row.addElement(TableCell(numbercolumnsrepeated=16_000))
document.save(HERE / "base.ods")
