"""Strict JSON at full precision, with each row of a table on one line."""

import json

from linreg_gui.study.results.result import Result

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def as_json(result: Result) -> str:
    members = []
    for name, value in result.to_dict().items():
        text = _ENCODER.encode(value) if not isinstance(value, list) or not value else None
        text = text or "[\n    " + ",\n    ".join(map(_ENCODER.encode, value)) + "\n  ]"
        members.append(f'  "{name}": {text}')
    return "{\n" + ",\n".join(members) + "\n}\n"
