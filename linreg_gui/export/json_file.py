"""Strict JSON at full precision, with each row of a table on one line."""

import json

from linreg_gui.study.results.result import Result

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def as_json(result: Result) -> str:
    members = []
    for name, value in result.to_dict().items():
        if isinstance(value, list) and value:
            text = "[\n    " + ",\n    ".join(map(_ENCODER.encode, value)) + "\n  ]"
        else:
            text = _ENCODER.encode(value)
        members.append(f'  "{name}": {text}')
    return "{\n" + ",\n".join(members) + "\n}\n"
