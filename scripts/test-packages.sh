#!/usr/bin/env bash
# Builds the Debian packages from a fresh clone into build-packages/, checks them with lintian, and
# installs and tries them in a fresh Debian 12. Needs root, for the chroot.
set -euo pipefail
cd "$(dirname "$0")/.."
((EUID == 0)) || exec sudo env PATH="$PATH" LD_LIBRARY_PATH="${LD_LIBRARY_PATH:-}" \
  "$PWD/scripts/test-packages.sh"

scripts/install-dependencies.sh build packages
folder=$PWD/build-packages
rm -rf --one-file-system "$folder"
git clone --quiet . "$folder/speechprivacy"
cd "$folder/speechprivacy"
dpkg-buildpackage -us -uc -b
lintian --allow-root --fail-on error,warning ../*.changes

system=$folder/system
debootstrap --variant=minbase bookworm "$system" >"$folder/debootstrap.txt"
mkdir -p "$system/trial/speechprivacy"
git archive HEAD | tar -x -C "$system/trial/speechprivacy"
cp ../*.deb "$system/trial"
# The mount ends with its namespace.
unshare --mount sh -ec "mount --bind /proc '$system/proc'
  chroot '$system' env -i PATH=/usr/sbin:/usr/bin /trial/speechprivacy/tests/packages_test.sh"
rm -rf --one-file-system "$system"
echo "The packages are in $folder"
