"""compare.py FORMAT REFERENCE PARSED: checks that a format says what `json` does.

REFERENCE holds records as `json`. PARSED holds the same records as jq, logfmt.go or journalctl gave
them back, or for `otel` as they were logged.
"""

import base64
import importlib
import json
import math
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Content = tuple[str, str, str, Json]  # the message, the file, the context and the fields

_IDS = {"trace_id": 16, "span_id": 8}  # their bytes


def _require(condition: bool, what: object) -> None:
    if not condition:
        sys.exit(f"wrong: {what}")


def _with_ids(line: Json, *keys: str) -> Json:
    ids = {name: line[key] for name, key in zip(_IDS, keys, strict=True) if key in line}
    return {**line.get("fields", {}), **ids}


def _ecs(text: str) -> Content:
    line = json.loads(text)
    _require(list(line)[:3] == ["@timestamp", "log.level", "message"], text)
    fields = _with_ids(line, "trace.id", "span.id")
    return line["message"], line["log.origin"]["file"]["name"], line.get("context", ""), fields


def _gcp(text: str) -> Content:
    line = json.loads(text)
    prefix = "logging.googleapis.com/"
    fields = _with_ids(line, prefix + "trace", prefix + "spanId")
    return line["message"], line[prefix + "sourceLocation"]["file"], line.get("context", ""), fields


def _flat(message: str, file: str, pairs: Json, own: list[str]) -> Content:
    fields = {key.removeprefix("fields."): value for key, value in pairs.items() if key not in own}
    return message, file, pairs.get("context", ""), fields


def _logfmt(text: str) -> Content:
    pairs = json.loads(text)
    own = ["time", "level", "v", "msg", "file", "line", "channel", "pid", "thread", "context"]
    _require(all([key for key, _ in pairs].count(each) <= 1 for each in own), text)
    line = dict(pairs)
    return _flat(line["msg"], line["file"], line, own)


def _any_value(holder: Any) -> Any:
    """Bytes and NaN come back as `json` writes them."""
    value = getattr(holder, holder.WhichOneof("value"))
    if isinstance(value, bytes):
        _require(value.decode(errors="ignore").encode() != value, value)
        return value.decode(errors="backslashreplace")
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _attributes(pairs: Iterable[Any]) -> Json:
    return {x.key: _any_value(x.value) for x in pairs}


def _otel(text: str) -> Content:
    service = importlib.import_module("opentelemetry.proto.collector.logs.v1.logs_service_pb2")
    json_format = importlib.import_module("google.protobuf.json_format")
    request = json_format.Parse(text, service.ExportLogsServiceRequest())
    (record,) = request.resource_logs[0].scope_logs[0].log_records
    _require(record.time_unix_nano > 0 and record.severity_number > 0, text)
    _require(_attributes(request.resource_logs[0].resource.attributes)["process.pid"] > 0, text)
    pairs = _attributes(record.attributes)
    _require(len(pairs) == len(record.attributes) and "" not in pairs, text)
    for name, size in _IDS.items():
        # OTLP writes ids in hexadecimal, which protobuf's own parser has taken for base64.
        if digits := base64.b64encode(getattr(record, name)).decode():
            _require(len(bytes.fromhex(digits)) == size, text)
            pairs[name] = digits
    own = ["code.file.path", "code.line.number", "v", "thread.id", "context"]
    return _flat(_any_value(record.body), pairs["code.file.path"], pairs, own)


_READERS: dict[str, Callable[[str], Content]] = {
    "ecs": _ecs,
    "gcp": _gcp,
    "logfmt": _logfmt,
    "otel": _otel,
}


def _is_same(value: object, expected: object) -> bool:
    if isinstance(value, str) and not isinstance(expected, str):
        value = json.loads(value)
    # jq holds every number as a double.
    if isinstance(value, int | float) and isinstance(expected, int | float):
        return float(value) == float(expected)
    return value == expected


def _has_field(name: str, fields: Json, key: str, value: object) -> bool:
    if name == "ecs" and key not in fields:  # An index would have refused the key.
        others = [each for each in fields.values() if type(each) in (type(value), float)]
        return str(value) in fields.values() or any(_is_same(each, value) for each in others)
    if name == "gcp" and key in _IDS and type(value) is int and value != 0:
        return bool(fields[key] == f"{value:0{2 * _IDS[key]}x}")
    return key in fields and _is_same(fields[key], value)


def _journal_name(key: str) -> str:
    name = re.sub(r"[^A-Z0-9]", "_", key.upper())
    is_taken = name == "MESSAGE" or name.startswith("CODE_") or not name[0].isalpha()
    return f"FIELD_{name}" if is_taken else name


def _check_journal(expected: Json, entry: Json) -> None:
    """The journal has raw bytes, where `json` has replaced those that are not UTF-8."""

    def values(name: str) -> list[str]:
        value = entry.get(name, "")
        is_several = isinstance(value, list) and not isinstance(value[0], int)
        found = value if is_several else [value]
        return [x if isinstance(x, str) else bytes(x).decode(errors="replace") for x in found]

    def ascii_of(text: str) -> str:
        return re.sub(r"\\x[89a-f][0-9a-f]|[^\0-\x7f]", "", text)

    _require(all(len(values(name)) == 1 for name in ("MESSAGE", "PRIORITY", "CODE_LINE")), entry)
    _require(values("CODE_LINE") == [str(expected["line"])], entry)
    if expected["message"].isprintable() and expected["message"].isascii():
        _require(values("MESSAGE") == [expected["message"]], entry)
    _require(ascii_of(values("SOTTO_CONTEXT")[0]) == ascii_of(expected.get("context", "")), entry)
    for key, value in expected.get("fields", {}).items():
        if key and key.isascii() and "\\" not in key:
            found = values(_journal_name(key))
            if isinstance(value, str):
                _require(ascii_of(value) in map(ascii_of, found), (key, entry))
            elif isinstance(value, dict):  # the journal has its text
                _require(json.dumps({"a": value["a"]})[:-1] in found[0], (key, entry))
            else:
                _require(json.dumps(value).removesuffix(".0") in found, (key, entry))


def _lines(path: str) -> list[str]:
    return Path(path).read_bytes().decode("utf-8").split("\n")[:-1]


def main(name: str, reference: str, parsed: str) -> None:
    lines = _lines(parsed)
    for expected, text in zip(map(json.loads, _lines(reference)), lines, strict=True):
        if name == "journal":
            _check_journal(expected, json.loads(text))
            continue
        *parts, fields = _READERS[name](text)
        _require(parts == [expected.get(key, "") for key in ("message", "file", "context")], text)
        for key, value in expected.get("fields", {}).items():
            # logfmt respells keys that are not words. It and OTLP have their own forms of a map.
            is_respelled = name == "logfmt" and not (key.isascii() and key.isidentifier())
            if not is_respelled and (key != "map" or name in ("ecs", "gcp")):
                _require(_has_field(name, fields, key, value), (key, text))
    print(f"{len(lines)} records agree")


if __name__ == "__main__":
    main(*sys.argv[1:])
