"""The steps from a file or a frame to a table. `data.read` is the way in.

text file   decoding → delimiter → splitting ┐
workbook    workbook ────────────────────────┴→ grid (layout, footer, streaming) ┐
frame, arrays, Parquet   frames ─────────────────────────────────────────────────┴→ columns
"""
