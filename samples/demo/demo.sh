#!/usr/bin/env bash
# Loads contacts.csv into a stand-in org. sfbulk and sfbulk-localorg must be on PATH.
set -euo pipefail

work=$(mktemp -d)
cp "$(dirname "$0")/contacts.csv" "$work"
cd "$work"

# Only the stand-in's variables may be set, so that the demo cannot reach a real org.
unset "${!SF_@}"
eval "$(sfbulk-localorg &)"
trap 'kill "$LOCALORG_PID"; rm -rf "$work"' EXIT

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

show cat contacts.csv
status=0
show sfbulk upsert -s Contact -f contacts.csv -i External_Id__c --out run || status=$?
# 1 is the status of a load that finished with some rows failed.
[ "$status" -eq 1 ] || { echo "The load ended with status $status, not 1." >&2; exit 1; }
for stream in successful failed unprocessed; do
    show cat "run/$stream.csv"
done
