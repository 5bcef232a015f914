#!/usr/bin/env bash
# installed.sh CMAKE BUILD PROGRAM...: runs a DAT program on a fresh installation, on a copy of it, and after a move.
set -euo pipefail

folder=$(realpath "$(mktemp -d)")
trap 'rm -r "$folder"' EXIT
program=("${@:3}")

# runs_on PREFIX [VARIABLE=VALUE...]: the program succeeds, with that installation's engine.
runs_on() {
    rm -f "$folder"/loader.*
    env LD_DEBUG=libs LD_DEBUG_OUTPUT="$folder/loader" "${@:2}" "${program[@]}"
    grep -F "calling init: $1/lib/" "$folder"/loader.* | grep -F libtutti.so
}

# runs_as_advised PREFIX: likewise, with the variables that its `tutti info` prints.
runs_as_advised() {
    local variables
    mapfile -t variables < <("$1/bin/tutti" info | grep -oE '(DAT_OVERRIDE|LD_LIBRARY_PATH)=.*')
    runs_on "$1" "${variables[@]}"
}

prefix="$folder/with space"
"$1" --install "$2" --prefix "$prefix" >/dev/null
runs_on "$prefix" DAT_OVERRIDE="$prefix/etc/tutti/dat.conf"
cp -al "$prefix" "$folder/copied"
runs_as_advised "$folder/copied"
mv "$prefix" "$folder/moved"
runs_as_advised "$folder/moved"
