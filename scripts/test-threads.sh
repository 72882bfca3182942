#!/usr/bin/env bash
# Runs the elements, `serve` and a batch of `redact` under ThreadSanitizer.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh build demo test
folder=$PWD/build-threads
[[ -f $folder/build.ninja ]] || meson setup "$folder" -Dauto_features=enabled -Db_pch=true \
  -Db_sanitize=thread -Db_lundef=false -Doptimization=1 -Dcpp_args=-g1
ninja -C "$folder" gst/libgstspeechprivacy.so tools/speechprivacy tests/libglib_for_tsan.so \
  tests/{gst_test,gst_long_test,tools_test,serve/serve_test}

# The libraries are not instrumented, so what they do through memcpy and free cannot be judged.
export TSAN_OPTIONS=ignore_interceptors_accesses=1 TOOLS_DIR=$folder/tools
export G_SLICE=always-malloc
export GST_PLUGIN_PATH=$folder/gst GST_REGISTRY=$folder/registry.bin GST_REGISTRY_FORK=no
run() {
  timeout 1800 env LD_PRELOAD="$folder/tests/libglib_for_tsan.so" \
    "$folder/tests/$1" --gtest_brief=1 --gtest_filter="$2" "${@:3}"
}

# The first start loads every plugin on the machine, and some of them misuse their locks.
TSAN_OPTIONS=report_bugs=0 run gst_test Nothing
run gst_long_test '*/Threads.*' --gtest_repeat="${1:-3}"
run gst_test '*ManyStartAtOnce*:*SlowLiveSource*:*Pipeline*:ComposedLine.*'
run tools_test '*Batch*'
# The tests of codecs have more cameras than the sanitizer can keep up with.
run serve/serve_test 'Outages.*:Operation.*'
echo "ThreadSanitizer found nothing"
