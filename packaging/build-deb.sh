#!/usr/bin/env bash
# Usage: build-deb.sh VERSION BUILD_FOLDER
# Packs what `make install` installs into one Debian package in the build folder.
set -euo pipefail
umask 022

version=$1
build=$(realpath "$2")
architecture=$(dpkg --print-architecture)
libdir=/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)
package=$build/sfbulk_${version}_$architecture.deb
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/sfbulk

${MAKE:-make} install DESTDIR="$root" PREFIX=/usr LIBDIR="$libdir" \
    ZSH_FOLDER=vendor-completions >/dev/null
cd "$work"
binaries=("$root"/usr/bin/* "$root$libdir/libsfbulk.so.$version")
strip --strip-unneeded "${binaries[@]}"
strip --strip-debug "$root$libdir/libsfbulk.a"
gzip -9n "$root/usr/share/man/man1/sfbulk.1"

mkdir "$root/DEBIAN"
echo "Source: sfbulk" >debian/control
libraries=$(dpkg-shlibdeps --warnings=0 -O "${binaries[@]}")
echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
echo "libsfbulk 0 sfbulk (>= $version)" >"$root/DEBIAN/shlibs"
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum) >"$root/DEBIAN/md5sums"
# The project has no maintainer to name, so whoever builds the package may name themselves.
cat >"$root/DEBIAN/control" <<CONTROL
Package: sfbulk
Version: $version
Architecture: $architecture
Maintainer: ${DEBEMAIL:-none}
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${libraries#shlibs:Depends=}, ca-certificates, tzdata
Section: database
Priority: optional
Description: Salesforce Bulk API 2.0 loader
 Moves rows into and out of Salesforce, accounting for every row and applying
 none twice. Includes the command line, a stand-in org to rehearse on, and the
 C library with its header.
CONTROL
dpkg-deb --root-owner-group -Zgzip --build "$root" "$package" >/dev/null
echo "Built $package"
