#!/usr/bin/env bash
# separate.sh IN.wav BACKGROUND.wav SPEECH.wav: one file with the scene, and one with the words.
set -euo pipefail

# Two sinks need a queue each, or the first waits for the second for ever.
gst-launch-1.0 -q filesrc location="${1:?input}" ! wavparse ! icasep name=s \
  s.background ! queue ! wavenc ! filesink location="${2:?background}" \
  s.speech ! queue ! wavenc ! filesink location="${3:?speech}"
