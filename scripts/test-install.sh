#!/usr/bin/env bash
# Tests the ways into another project: `meson install`, and a meson subproject from a git URL,
# which also takes the FFT that is free of the GPL. The subproject is the last commit.
set -euo pipefail
cd "$(dirname "$0")/.."
source=$PWD

scripts/install-dependencies.sh build demo test install
[[ -f build/build.ninja ]] || meson setup build -Dauto_features=enabled -Dwerror=true
meson compile -C build

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
source "$source/tests/support/installed.sh"

# Installs a build under a folder of its own, and sets $root, $library, $plugin and $ladspa.
install_to() {
  root=$folder/$1
  meson install -C "$2" --destdir "$root" --no-rebuild --quiet
  library=$(find "$root" -name libspeechprivacy.so)
  plugin=$(find "$root" -name libgstspeechprivacy.so)
  ladspa=$(find "$root" -path '*/ladspa/speechprivacy.so')
  export GST_PLUGIN_PATH=${plugin%/*} GST_REGISTRY=$root/registry LADSPA_PATH=${ladspa%/*}
  export GST_PLUGIN_SYSTEM_PATH=$folder/system-plugins
}

# Scanning all of the system's plugins would take longer than the tests.
mkdir system-plugins
ln -s "$(pkg-config --variable pluginsdir gstreamer-1.0)"/libgst{coreelements,wavparse,wavenc}.so \
  system-plugins

install_to installed "$source/build"
PATH=$(dirname "$(find "$root" -type f -name speechprivacy)"):$PATH
program=$(command -v speechprivacy)
! nm -DC --defined-only "$program" "$plugin" "$ladspa" | grep -E ' [TW] std::' ||
  fail "parts of our C++ runtime are exported"
! objdump -T "$program" "$library" "$plugin" "$ladspa" | grep -E 'GLIBCXX|CXXABI|GCC_1[3-9]' ||
  fail "Debian 12's C++ runtime would not do"
make_speech
try_program
try_plugin
try_ladspa
(
  export PKG_CONFIG_PATH=${library%/*}/pkgconfig PKG_CONFIG_SYSROOT_DIR=$root
  LD_LIBRARY_PATH=${library%/*} try_library
)
expect_fftw_in "$library" "$plugin" "$ladspa"

cp -r "$source/examples/library" host
mkdir host/subprojects
printf '[wrap-git]\nurl = file://%s\nrevision = head\ndepth = 1\n' "$source" \
  >host/subprojects/speechprivacy.wrap
meson setup host/build host --force-fallback-for=speechprivacy -Doptimization=0 \
  -Dspeechprivacy:{fft=eigen,plugin=enabled,ladspa=enabled}
meson compile -C host/build
try_filter host/build/filter

install_to eigen host/build
try_plugin
"$source/scripts/check-no-gpl.sh" "$library" "$plugin" "$ladspa"
echo "The installed files and the subproject work, and the Eigen build links no GPL code"
