"""The steps from a file or a frame to a table. `data.read` is the way in.

text file   decoding → delimiter → splitting ┐
workbook    sheet_markup → workbook ─────────┴→ assembly ┐
arrays, frames, parquet → frames ────────────────────────┴→ column_kinds → coded_values → spellings

`assembly` finds the table among the rows with `layout`, `stacked`, `footer` and `summary_rows`,
and converts most numeric columns on the way with `plain_numbers`.
"""
