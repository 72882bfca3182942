#!/usr/bin/env bash
# Installs what it needs and runs every test: the release build, a build with AddressSanitizer and
# UndefinedBehaviorSanitizer, and the Python tools.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh build demo test
scripts/python-environment.sh

passed=0
failed=0
failures_named=

# Adds up the cases in a log. A run that fails without naming a case, as in a crash, counts as one.
tally() {
  local status=$1 log=$2 pass_pattern=$3 fail_pattern=$4 failures
  passed=$((passed + $(grep -acE "$pass_pattern" "$log" || true)))
  failures=$(grep -acE "$fail_pattern" "$log" || true)
  failed=$((failed + (status != 0 && failures == 0 ? 1 : failures)))
  local causes="$fail_pattern|Sanitizer|runtime error| (FAIL|TIMEOUT) +[0-9]"
  ((status == 0)) || failures_named+="In $log:"$'\n'"$(grep -aE "$causes" "$log" || true)"$'\n'
}

build() {
  local folder=$1 again=()
  shift
  [[ ! -f $folder/build.ninja ]] || again=(--reconfigure)
  meson setup "${again[@]}" "$folder" -Dauto_features=enabled -Dwerror=true "$@"
  meson compile -C "$folder"
}

run_suites() {
  local folder=$1 status=0
  # One process more than cores, since the camera tests mostly wait.
  meson test -C "$folder" --num-processes $(($(nproc) + 1)) --print-errorlogs || status=$?
  tally $status "$folder/meson-logs/testlog.txt" '^(\[       OK \]|ok )' \
    '^(\[  FAILED  \].* ms\)$|not ok )'
}

build build -Db_pch=false
# It takes the time that the first tests leave, and the other FFT back end, so that both are tested.
# Job control gives it a process group, which ends with this script.
set -m
(
  renice --priority 19 $BASHPID
  build build-sanitize -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=1 \
    -Dcpp_args=-D_GLIBCXX_ASSERTIONS -Dfft=eigen -Db_pch=true
) </dev/null &>build/sanitize.txt &
sanitized_build=$!
set +m
trap 'kill -- -$sanitized_build 2>/dev/null || true' EXIT
run_suites build

status=0
meson devenv -C build -w . .venv/bin/pytest -rA --tb=short | tee build/pytest.txt || status=$?
tally $status build/pytest.txt '^PASSED ' '^(FAILED|ERROR) '

wait $sanitized_build || { cat build/sanitize.txt; exit 1; }
export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
run_suites build-sanitize

printf %s "$failures_named"
echo "$passed passed, $failed failed"
((failed == 0))
