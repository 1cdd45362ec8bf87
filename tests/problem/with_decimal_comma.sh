#!/usr/bin/env bash
# with_decimal_comma.sh FOLDER COMMAND...: builds a locale in FOLDER and runs the command under it.
# Turkish has a decimal comma, and its lower-case I is not i.
set -eu
if [[ ! -f /usr/share/i18n/locales/tr_TR ]]; then
    echo "skipped: needs the locale sources (Debian's locales)"
    exit 77
fi
localedef -i tr_TR -f ISO-8859-9 "$1/decimal_comma"
exec env LOCPATH="$1" LC_ALL=decimal_comma EXPECT_DECIMAL_COMMA=1 "${@:2}"
