#!/usr/bin/env bash
# installed.sh CMAKE BUILD PROGRAM...: runs a DAT program with the dat.conf of a fresh installation.
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
prefix="$folder/with space"
"$1" --install "$2" --prefix "$prefix" >/dev/null
export DAT_OVERRIDE=$prefix/etc/tutti/dat.conf
grep -F "\"$prefix/lib/" "$DAT_OVERRIDE"
"${@:3}"
