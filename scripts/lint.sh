#!/usr/bin/env bash
# Runs clang-format, clang-tidy and ruff on all code, and mypy on the Python source.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh build demo test lint python
scripts/python-environment.sh &
python_setup=$!
# With the options of test.sh, which would otherwise compile everything again.
[[ -f build/build.ninja ]] || meson setup build -Dauto_features=enabled -Dwerror=true

git ls-files -z '*.cpp' '*.h' | xargs -0 clang-format --dry-run --Werror
# Unlike older versions, this one skips the system's headers, which saves three quarters of the time.
# GStreamer's macros draw warnings from clang, which a build folder with -Dwerror would make errors.
git ls-files -z '*.cpp' |
  xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 -p build --quiet --extra-arg=-Wno-error

wait $python_setup
.venv/bin/ruff format --check
.venv/bin/ruff check
.venv/bin/mypy
