#!/usr/bin/env bash
# Puts 25 hours of audio through each element, and takes 30 more random walks through each.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh build demo test
[[ -f build/build.ninja ]] || meson setup build -Dauto_features=enabled -Dwerror=true
ninja -C build gst/libgstspeechprivacy.so tests/gst_test tests/gst_long_test

export GST_PLUGIN_PATH=$PWD/build/gst G_DEBUG=fatal-warnings
build/tests/gst_test --gtest_brief=1 --gtest_filter='*/RandomWalk.*' --gtest_shuffle \
  --gtest_random_seed=1 --gtest_repeat=30
build/tests/gst_long_test --gtest_filter='*/Endurance.*'
