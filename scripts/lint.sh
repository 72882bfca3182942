#!/usr/bin/env bash
# Runs clang-format, clang-tidy and ruff on all code, and mypy on the Python source.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh build test lint
scripts/python-environment.sh
[[ -f build/build.ninja ]] || meson setup build -Dauto_features=enabled

git ls-files -z '*.cpp' '*.h' | xargs -0 clang-format --dry-run --Werror
.venv/bin/ruff format --check
.venv/bin/ruff check
.venv/bin/mypy

# The Eigen back end is not in this build, so it borrows a neighbour's flags and needs its own path.
git ls-files -z '*.cpp' |
  xargs -0 -n 1 -P "$(nproc)" clang-tidy -p build --quiet --extra-arg=-isystem/usr/include/eigen3
