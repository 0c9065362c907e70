"""Reading files into a table, and turning its columns into model terms."""
