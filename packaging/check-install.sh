#!/usr/bin/env bash
# Installs sfbulk from its Debian package and from a clone of the checkout. In another folder, each
# must run a load and build the C sample through pkg-config. Removes all that it installed.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
as_root=()
[ "$(id -u)" -eq 0 ] || as_root=(sudo)
installed=false

clean_up() {
    if $installed; then
        "${as_root[@]}" dpkg --purge sfbulk >/dev/null
    fi
    rm -rf "$work"
}
trap clean_up EXIT

fail() {
    echo "install check: $*" >&2
    exit 1
}

try_installation() (
    prefix=$1
    export PATH=$prefix/bin:$PATH
    cd "$(mktemp -d -p "$work")"
    unset "${!SF_@}"
    eval "$(sfbulk-localorg &)"
    trap 'kill "$LOCALORG_PID"' EXIT

    printf 'Name\nAcme\nGlobex\n' >accounts.csv
    sfbulk insert -s Account -f accounts.csv --out run --quiet
    [ "$(wc -l <run/successful.csv)" -eq 3 ] || fail "$prefix: the load lost rows"

    read -ra flags <<<"$(pkg-config --cflags --libs sfbulk)"
    cc "$prefix/share/sfbulk/samples/library/load_contacts.c" "${flags[@]}" -o sample
    [ "$(./sample | grep -c ' loaded: 003')" -eq 2 ] || fail "$prefix: the C sample lost rows"
    bash -n "$prefix/share/bash-completion/completions/sfbulk"
    echo "ok      a load and the C sample, installed in $prefix"
)

if dpkg-query --show sfbulk >/dev/null 2>&1; then
    fail "the sfbulk package is installed already, and this check would remove it"
fi
make deb
package=build/sfbulk_$(build/sfbulk --version | cut -d' ' -f2)_$(dpkg --print-architecture).deb
installed=true
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "./$package" >/dev/null
try_installation /usr
"${as_root[@]}" dpkg --purge sfbulk >/dev/null
installed=false

git clone --quiet . "$work/clone"
# Unoptimised, since that builds in a third of the time and the package's build was optimised.
make -C "$work/clone" -j"$(nproc)" install PREFIX="$work/prefix" CFLAGS=-O0 >/dev/null
PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig try_installation "$work/prefix"
make -s -C "$work/clone" uninstall PREFIX="$work/prefix"
left=$(find "$work/prefix" ! -type d)
[ -z "$left" ] || fail "uninstall left $left"
