"""Reading data into a table, editing its cells, and choosing default columns."""
