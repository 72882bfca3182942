#!/usr/bin/env bash
# Runs clang-format, clang-tidy and ruff on all code, and mypy on the Python source.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh build demo test lint python
scripts/python-environment.sh &
python_setup=$!
# With the options of test.sh, which would otherwise compile everything again.
[[ -f build/build.ninja ]] || meson setup build -Dauto_features=enabled -Dwerror=true

git ls-files -z '*.cpp' '*.h' | xargs -0 clang-format-22 --dry-run --Werror

# Parsing headers takes most of the time, so files that are compiled as one are checked as one.
# The checks for unused using-declarations, aliases and #if then miss those files.
units() {
  local unities
  mapfile -t unities < <(grep -oP '"file": "\K.*-unity\d+\.cpp' build/compile_commands.json)
  printf 'build/%s\n' "${unities[@]}"
  comm -23 <(git ls-files '*.cpp' | sort) \
    <(cd build && grep -ohP '/build/\.\./\K[^>]+' "${unities[@]}" | sort -u)
}
# GStreamer's macros draw warnings from clang, which a build folder with -Dwerror would make errors.
units | xargs -n 1 -P "$(nproc)" clang-tidy-22 -p build --quiet --extra-arg=-Wno-error \
  --extra-arg="$(scripts/clang-option.sh)"

wait $python_setup
.venv/bin/ruff format --check
.venv/bin/ruff check
.venv/bin/mypy
