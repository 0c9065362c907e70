"""The steps from a file or a frame to a table. `data.read` chooses the format and calls them.

formats/    text            decoding → delimiter → splitting → delimited → structure/
            workbooks       sheet_markup → workbook → structure/
            typed data      parquet, statistical or data in memory → frames → types/
            gzip and zip    archives → any of those
structure/  `layout` finds the header. `assembly` then reads the `blocks` of rows, ends the table
            with `stacked`, `footer` and `summary_rows`, and passes its columns to types/.
types/      plain_numbers (the fast path) or column_kinds → coded_values → spellings.
            `cells`, `numbers`, `dates` and `durations` parse the cells.
"""
