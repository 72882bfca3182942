#!/usr/bin/env bash
# Builds with clang against conda-forge's GStreamer, and runs the tests of the library and the
# elements. Needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh build demo test clang
prefix=$PWD/build-newer-root
[[ -x $prefix/bin/gst-launch-1.0 ]] || micromamba create --quiet --yes --prefix "$prefix" \
  --channel conda-forge gstreamer gst-plugins-base gst-plugins-good glib zlib expat

export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
[[ -f build-newer/build.ninja ]] || CXX="clang++-22 $(scripts/clang-option.sh)" \
  meson setup build-newer -Dwerror=true \
  -Db_pch=true -Dplugin=enabled -Dtests=enabled -Dprogram=disabled \
  -Dcpp_link_args="-Wl,-rpath,$prefix/lib -Wl,-rpath-link,$prefix/lib"
ninja -C build-newer gst/libgstspeechprivacy.so tests/{lib,memory,gst}_test
ldd build-newer/tests/gst_test | grep "$prefix/lib/libgstreamer-1.0"
meson test -C build-newer --no-rebuild --print-errorlogs lib memory gst
echo "Passed with clang 22 and GStreamer $(pkg-config --modversion gstreamer-1.0)"
