#!/usr/bin/env bash
# with_decimal_comma.sh COMMAND...: runs it in a locale of our own, in which a half is 0,5.
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
printf '%s\n' CHARMAP '<U002C> \x2c' 'END CHARMAP' >"$folder/characters"
printf '%s\n' LC_NUMERIC 'decimal_point ","' 'thousands_sep ""' 'grouping -1' 'END LC_NUMERIC' >"$folder/source"
localedef --force --quiet -f "$folder/characters" -i "$folder/source" "$folder/comma" || (($? == 1)) # it has warnings
env -u LC_ALL LOCPATH="$folder" LC_NUMERIC=comma "$@"
