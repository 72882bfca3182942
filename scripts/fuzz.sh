#!/usr/bin/env bash
# fuzz.sh [SECONDS [TARGET...]]: runs libFuzzer on each of our parsers, by default for a minute.
# What it learns stays in build-fuzz/corpus/, and inputs that fail in build-fuzz/findings/.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh build demo test clang
flags="-g1 -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all -fsanitize=fuzzer-no-link"
[[ -f build-fuzz/build.ninja ]] || CXX="clang++-22 $(scripts/clang-option.sh)" \
  meson setup build-fuzz -Dprogram=enabled \
  -Db_sanitize=address,undefined -Db_lundef=false -Db_pch=true -Doptimization=1 \
  -Dcpp_args="$flags -fsanitize-coverage-ignorelist=$PWD/tests/fuzz/not-guiding.txt"
ninja -C build-fuzz tests/fuzz/fuzzer tests/lib_test
# No other build has the network's kernels under the sanitizers.
build-fuzz/tests/lib_test --gtest_brief=1 --gtest_filter='*Network*'
tests/fuzz/make-seeds.sh build-fuzz/corpus

export G_SLICE=always-malloc G_DEBUG=fatal-warnings UBSAN_OPTIONS=print_stacktrace=1
export LSAN_OPTIONS=suppressions=$PWD/tests/leaks.supp
# Several targets write a file for each input.
export TMPDIR=/dev/shm
cd build-fuzz
mkdir -p findings
targets=("${@:2}")
((${#targets[@]} > 0)) || mapfile -t targets < <(tests/fuzz/fuzzer)
((${#targets[@]} > 0))
status=0
for target in "${targets[@]}"; do
  if FUZZ_TARGET=$target tests/fuzz/fuzzer -max_total_time="${1:-60}" -timeout=20 -max_len=8192 \
    -close_fd_mask=2 -artifact_prefix="findings/$target-" "corpus/$target" &>"$target.log"; then
    echo "$target: $(grep -a 'DONE' "$target.log")"
  else
    echo "$target: FAILED, see build-fuzz/$target.log"
    status=1
  fi
done
exit $status
