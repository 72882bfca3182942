#!/usr/bin/env bash
# Installs what it needs, builds, and takes the words out of real speech that a siren runs across.
# With `--installed`, it takes the plugin that is installed and builds nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ ${1:-} == --installed ]]; then
  scripts/install-dependencies.sh demo
else
  scripts/install-dependencies.sh build demo
  [[ -f build/build.ninja ]] || meson setup build
  meson compile -C build gstspeechprivacy
  export GST_PLUGIN_PATH=$PWD/build/gst
fi

mkdir -p demo-output
cd demo-output
parts=$(mktemp -d)
trap 'rm -r "$parts"' EXIT
sox /usr/share/pocketsphinx/test/data/librivox/*-0870.wav "$parts/speech.wav" gain -n -12 pad 1.5 1.5
sox -Rn -r 16000 -b 16 "$parts/street.wav" synth 10.1 pinknoise gain -40
sox -Rn -r 16000 -b 16 "$parts/siren.wav" synth 0.6 triangle 700-1400 : synth 0.6 triangle 1400-700
sox "$parts/siren.wav" "$parts/event.wav" repeat 2 gain -20 fade 0.1 -0 0.1 pad 3.5
sox -m -v 1 "$parts/speech.wav" -v 1 "$parts/street.wav" -v 1 "$parts/event.wav" before.wav

gst-launch-1.0 -q filesrc location=before.wav ! wavparse ! speechprivacy ! wavenc ! \
  filesink location=after.wav

sox -M before.wav after.wav -n spectrogram -x 900 -Y 560 -z 70 -Z -25 -c '' \
  -t 'Speech and a siren: before (top) and after (bottom)' -o before-and-after.png
echo "Listen to before.wav and after.wav, and see before-and-after.png, in $PWD"
