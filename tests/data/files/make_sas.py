"""Writes the generated SAS files in this folder with ReadStat (Debian's libreadstat1).

pyreadstat reads these formats but does not write them. The tests do not need the library.
"""

import ctypes
from ctypes import CFUNCTYPE, c_char, c_double, c_long, c_size_t, c_ssize_t, c_void_p
from pathlib import Path

LIBRARY = ctypes.CDLL("libreadstat.so.1")
STRING, DOUBLE = 0, 5
COLUMNS = {  # each column's format and values; a bytes value among numbers is a special missing one
    b"x": (b"", [0, 1, 2, 3, 4, b"A"]),
    b"y": (b"", [1, 3, 2, 5, 4, 9]),
    b"g": (b"$", [b"a", b"a", b"b", b"b", b"a", b""]),
    b"day": (b"DATE", [0, 1, 366, 3653, 23406, -1]),
    b"dose": (b"DOSE", [3, 1, 2, 1, 2, 3]),
}


def call(name, *arguments):
    function = getattr(LIBRARY, f"readstat_{name}")
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def write(name, fill):
    with (Path(__file__).parent / name).open("wb") as file:
        callback = CFUNCTYPE(c_ssize_t, c_void_p, c_size_t, c_void_p)
        put = callback(lambda data, size, _: file.write(ctypes.string_at(data, size)))
        call("set_data_writer", writer := call("writer_init"), put)
        fill(writer)
        call("end_writing", writer)


def rows(writer):
    variables = {}
    for name, (display, _) in COLUMNS.items():
        kind = STRING if display == b"$" else DOUBLE
        variables[name] = call("add_variable", writer, name, kind, c_size_t(8))
        call("variable_set_format", variables[name], display)
    call("begin_writing_sas7bdat", writer, None, c_long(6))
    for row in range(6):
        call("begin_row", writer)
        for name, (display, values) in COLUMNS.items():
            if display == b"$":
                call("insert_string_value", writer, variables[name], values[row])
            elif isinstance(values[row], bytes):
                call("insert_tagged_missing_value", writer, variables[name], c_char(values[row]))
            else:
                call("insert_double_value", writer, variables[name], c_double(values[row]))
        call("end_row", writer)


def labels(writer):
    dose = call("add_label_set", writer, DOUBLE, b"DOSE")
    for code, label in enumerate([b"placebo", b"low", b"high"], 1):
        call("label_double_value", dose, c_double(code), label)
    call("begin_writing_sas7bcat", writer, None)


write("trial.sas7bdat", rows)
write("labels.sas7bcat", labels)
