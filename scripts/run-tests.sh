#!/usr/bin/env bash
# Usage: run-tests.sh PROGRAM...
# Runs cmocka programs side by side, prints the log of each that fails, and totals the results.
set -uo pipefail

run_one() {
    local started=$SECONDS
    if timeout --kill-after=10 600 "$1" >"$1.log" 2>&1 </dev/null; then
        echo "ok      ${1#*/tests/} ($(grep -c '^\[       OK \]' "$1.log") tests, $((SECONDS - started)) s)"
        grep '^\[  SKIPPED \] [^0-9]' "$1.log" | sort -u
        return 0
    fi
    grep -v '^\[ RUN      \]\|^\[       OK \]' "$1.log"
    echo "FAILED  $1 (whole log: $1.log)"
    # A crash or a sanitizer's report leaves no failed test behind, yet must count as one.
    grep -q '^\[  FAILED  \] [0-9]* test' "$1.log" || echo "[  FAILED  ] 1 test(s)" >>"$1.log"
    return 1
}
export -f run_one

total() {
    sed -n "s/^\[  $1 *\] \([0-9]*\) test(s).*/\1/p" "${logs[@]}" | awk '{n += $1} END {print n + 0}'
}

[ $# -gt 0 ] || { echo "no test matches" >&2; exit 1; }
# The tests sync thousands of small files. What they check survives a kill without a disk.
if [ -w /dev/shm ] && [ "$(df --output=avail /dev/shm | tail -n 1)" -gt 2000000 ]; then
    TMPDIR=$(mktemp -d /dev/shm/sfbulk-XXXXXX)
    export TMPDIR
    trap 'rm -rf "$TMPDIR"' EXIT
fi
# End-to-end tests spend much of their time waiting, so more of them run than there are cores.
# shellcheck disable=SC2016
printf '%s\0' "$@" | xargs -0 -n 1 -P "$(($(nproc) + 1))" bash -c 'run_one "$1"' _
status=$?
logs=("${@/%/.log}")
echo "$(total PASSED) passed, $(total FAILED) failed, $(total SKIPPED) skipped"
[ "$status" -eq 0 ]
