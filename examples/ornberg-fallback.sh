#!/usr/bin/env bash
# ornberg-fallback.sh IN.wav OUT.wav: what Örnberg's section 2.4 does when separation fails. The
# three pitch shifts of the whole mixture are added to the mixture itself.
# For study only: the original voice is still in the output.
set -euo pipefail

gst-launch-1.0 -q filesrc location="${1:?input}" ! wavparse ! tee name=t \
  t. ! m.background \
  t. ! voiceanon method=chorus ! m.speech \
  audiomix-bi name=m background::volume=0.5 speech::volume=0.87 ! wavenc ! \
  filesink location="${2:?output}"
