#!/usr/bin/env bash
# under_oclgrind.sh OCLGRIND TEST: fails on a data race or a bad access, as well as on a wrong result.
set -euo pipefail
log=$(mktemp)
trap 'rm -f "$log"' EXIT
CLPOOL_TEST_SIZE=tiny CK_FORK=no "$1" --data-races --uniform-writes --max-errors 5 --log "$log" "$2"
cat "$log"
[[ ! -s $log ]]
