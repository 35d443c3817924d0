"""Reads MLPerf logs, and stands in for srun."""

import json

MARK = ":::MLLOG "
SRUN = '#!/bin/sh\nwhile [ "${1#--}" != "$1" ]; do shift; done\nexec "$@"\n'


def events(path, key=None):
    found = [json.loads(line.removeprefix(MARK)) for line in path.read_text().splitlines()]
    return [event for event in found if key in (None, event["key"])]
