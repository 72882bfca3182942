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

# Where several files are compiled as one, clang-tidy would have to guess the flags of each.
mkdir -p build/lint
python3 - <<'EOF'
import json, os, pathlib, re

commands = []
for entry in json.loads(pathlib.Path("build/compile_commands.json").read_text()):
    whole = entry["file"]
    text = pathlib.Path("build", whole).read_text() if "-unity" in whole else ""
    parts = [os.path.relpath(path, "build") for path in re.findall(r"#include *<(.*)>", text)]
    for part in parts or [whole]:
        command = entry["command"].removesuffix(whole) + part
        commands.append({**entry, "file": part, "command": command})
pathlib.Path("build/lint/compile_commands.json").write_text(json.dumps(commands))
EOF
# Unlike older versions, this one skips the system's headers, which saves three quarters of the time.
# GStreamer's macros draw warnings from clang, which a build folder with -Dwerror would make errors.
git ls-files -z '*.cpp' |
  xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 -p build/lint --quiet --extra-arg=-Wno-error \
    --extra-arg="$(scripts/clang-option.sh)"

wait $python_setup
.venv/bin/ruff format --check
.venv/bin/ruff check
.venv/bin/mypy
