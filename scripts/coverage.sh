#!/usr/bin/env bash
# Usage: coverage.sh BUILD FOLDER...
# Prints each folder's line coverage, and annotates its sources under BUILD/annotated.
set -euo pipefail

build=$1
shift
rm -rf "$build/annotated"
for folder in "$@"; do
    find "$folder" -name '*.c' | while read -r source; do
        mkdir -p "$build/annotated/${source%/*}"
        # gcov also prints the headers whose inline functions the file uses.
        gcov --stdout "$build/obj/${source%.c}.o" 2>/dev/null |
            awk -v start="0:Source:$source" '/ 0:Source:/ {ours = index($0, start)} ours' \
                >"$build/annotated/$source.gcov"
    done
    find "$build/annotated/$folder" -name '*.gcov' -exec cat {} + | awk -F: -v folder="$folder" '
        $1 ~ /[0-9]/ {reached++}
        $1 ~ /#####/ {missed++}
        END {printf "%-10s %5.1f%% of %d lines\n", folder, 100 * reached / (reached + missed), reached + missed}'
done
echo "Lines that no test reached are marked ##### under $build/annotated."
