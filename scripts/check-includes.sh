#!/usr/bin/env bash
# Fails if a folder includes from one that is not below it; see docs/architecture.md.
set -euo pipefail
cd "$(dirname "$0")/.."

declare -A level=(
    [base]=1 [http]=2 [row]=2 [oauth]=3 [api]=4 [buffer]=5 [results]=6 [extract]=6
    [step]=7 [graph]=8 [injection]=9 [include]=10 [lib]=11 [cli]=12 [localorg]=0
)

status=0
while IFS=: read -r file line text; do
    from=${file%%/*}
    to=${text#*\"}
    to=${to%%/*}
    if [ "$to" = "$from" ] || [ "$from:$to" = 'lib:sfbulk.h"' ]; then
        continue
    fi
    # Level 0 stands apart: nothing is below it, and nothing may include it.
    if [ "${level[$to]:-0}" -eq 0 ] || [ "${level[$to]}" -ge "${level[$from]}" ]; then
        echo "$file:$line: $from/ may not have $text" >&2
        status=1
    fi
done < <(grep -rn --include='*.[ch]' '^#include "' "${!level[@]}")
exit "$status"
