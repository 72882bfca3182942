#!/usr/bin/env bash
# commands_test.sh BUILD: runs each command of the manual in a folder with the files that it names.
# A command that is neither in stand-ins.sh nor below fails, so a new kind cannot go untested.
set -euo pipefail
source=$(realpath "$(dirname "$0")/../..")
build=$(realpath "$1")
folder=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$folder"' EXIT
cd "$folder"
export PATH=$build/tools:$PATH LADSPA_PATH=$build/tools GST_PLUGIN_PATH=$build/gst
export GST_REGISTRY=$folder/registry PKG_CONFIG_PATH=$build/meson-uninstalled

make_files() (
  mkdir -p files/recordings
  cd files
  source "$source/tests/support/installed.sh"
  make_speech
  mv noise.wav background.wav
  cp in.wav out.wav
  cp in.wav recordings
  sox -Rm -v 1 background.wav -v -0.5 speech.wav other.wav
  sox -RM in.wav other.wav fan.wav repeat 2
  ffmpeg -v error -nostdin -f lavfi -i color=s=64x64:r=1 -stream_loop -1 -i in.wav -t 201 \
    -c:v mpeg4 -c:a alac -ar 8000 lobby.mp4
  ffmpeg -v error -nostdin -i in.wav in.ts
  printf '[[camera]]\nname = "lobby"\nurl = "%s"\ntimeout = 60\n' "$camera" >cameras.toml
  ln -s "$source"/{deploy,examples,scripts,tests,tools} .
  ln -s "$build" build
)

gst-inspect-1.0 speechprivacy >/dev/null
"$build/tests/mock_camera" 0 '( audiotestsrc is-live=true wave=sine volume=0.2 !
  audio/x-raw,rate=8000 ! alawenc ! rtppcmapay name=pay0 )' >port &
until [[ -s port ]]; do kill -0 $! && sleep 0.05; done
camera=rtsp://127.0.0.1:$(<port)/stream
export source build camera
make_files

options_in() { grep -oE -- '--[a-z][a-z-]+' | sort -u; }

# Running text may leave a command's arguments out.
has_options() {
  local words
  read -ra words <<<"$1"
  [[ -z $(comm -23 <(options_in <<<"$1") <(speechprivacy "${words[1]}" --help | options_in)) ]]
}

run() {
  local command=$1 kind=$2 place
  [[ $kind != text || $command != speechprivacy* ]] || { has_options "$command"; return; }
  command=$(sed -E "s|rtsps?://[^ ]+|$camera|g
    s|^(sudo )?scripts/|script scripts/|
    s|\.venv/bin/python -m|python_module|
    s| build/(tests/[a-z_/]+_test)| long_test \1|" <<<"$command")
  [[ $command =~ ^([A-Z_]+=[^ ]* )*([^ ]+) ]]
  grep -q "^${BASH_REMATCH[2]}() " "$source/tests/docs/stand-ins.sh" || [[ $command == c++* ]] ||
    { echo "no test knows how to run this"; return 1; }
  place=$(mktemp -dp .)
  cp -a files/. "$place"
  env -C "$place" timeout 120 bash -euo pipefail -c "source tests/docs/stand-ins.sh; $command" </dev/null
}

failures=0
report() {
  local name=$1
  shift
  if "$@" &>output; then
    echo "ok $name"
  else
    echo "not ok $name"
    tail -n 20 output
    ((++failures))
  fi
}

"$source/tests/docs/list-commands.sh" | sort -t $'\t' -u -k 2,2 >commands
report "the manual has commands" test "$(wc -l <commands)" -gt 40
while IFS=$'\t' read -r page command kind; do
  report "$page: $command" run "$command" "$kind"
done <commands

refuses() { ! run "$1" "${2:-block}"; }
while read -r command; do
  report "a stale command fails: $command" refuses "$command"
done <<'EOF'
gst-launch-1.0 filesrc location=in.wav ! wavparse ! speechprivacy mode=gone ! fakesink
speechprivacy redact lobby.mp4 -o export.mp4 --gone
speechprivacy serve --gone rtsp://camera/stream
ninja -C build tools/gone
scripts/gone.sh
scripts/demo.sh --gone
sudo apt install ../gone_*.deb ../speechprivacy_*.deb
TOOLS_DIR=. build/tests/serve/soak_test --gtest_filter='*Gone*'
true
EOF
report "a stale option in running text fails" refuses "speechprivacy check --gone" text

all_help() {
  speechprivacy --help
  speechprivacy --help | sed -nE '/^Subcommands/,$ s/^  ([a-z]+) .*/\1/p' |
    xargs -I {} speechprivacy {} --help
}
report "the man page has the program's options" diff <(all_help | options_in) \
  <(sed 's/\\-/-/g' "$source/tools/program/speechprivacy.1" | options_in)
((failures == 0))
