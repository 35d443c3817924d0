"""Reads MLPerf logs."""

import json

MARK = ":::MLLOG "


def events(path, key=None):
    found = [json.loads(line.removeprefix(MARK)) for line in path.read_text().splitlines()]
    return [event for event in found if key in (None, event["key"])]
