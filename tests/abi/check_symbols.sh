#!/usr/bin/env bash
# check_symbols.sh SHARED_LIBRARY STATIC_LIBRARY SYMBOL_LIST HEADER_FOLDER
set -euo pipefail
export LC_ALL=C
shared=$1 static=$2 list=$3 headers=$4
failed=0

# expect_nothing COMPLAINT FINDINGS
expect_nothing() {
    [[ -z $2 ]] && return
    printf '%s:\n%s\n' "$1" "$2"
    failed=1
}

# Sanitizers and coverage add symbols of their own, which start with an underscore.
names() { nm "$@" | awk 'NF > 1 && $NF !~ /^[_.]/ { sub(/@.*/, "", $NF); print $NF }' | sort -u; }

expect_nothing "the exported symbols differ from the list" \
    "$(diff "$list" <(names -D --defined-only "$shared"))"
expect_nothing "the headers' functions differ from the list" \
    "$(diff "$list" <(cat "$headers"/*.h | tr '\n' ' ' | grep -oP 'CLPOOL_API [^(#;]*?\Kclpool_\w+(?=\()' | sort -u))"
expect_nothing "the static library has names outside its prefixes" \
    "$(names -g --defined-only "$static" | grep -Ev '^(clpool|clp)_')"
expect_nothing "the library can print or end the process" \
    "$(nm -D -u "$shared" | grep -Ew 'abort|_?exit|__assert_fail|std(out|err)|(__)?v?printf(_chk)?|puts|perror')"
expect_nothing "the library would load C++ ahead of a driver that brings a newer one" \
    "$(objdump -p "$shared" | grep -E 'NEEDED.*(stdc|clblast)')"
expect_nothing "the library has mutable globals besides its table of OpenCL's functions" \
    "$(objdump -t "$static" | awk '/[ \t]\.t?(bss|data)/ && !/\.rel\.ro/ && $NF !~ /^([_.]|loaded_opencl$)/')"
expect_nothing "the library would not load without OpenCL" "$(objdump -p "$shared" | grep 'NEEDED.*OpenCL')"
exit "$failed"
