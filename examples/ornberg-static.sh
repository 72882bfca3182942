#!/usr/bin/env bash
# ornberg-static.sh IN.wav OUT.wav [METHOD]:
# Örnberg's voice extraction and masking, always on.
# For study only: the words stay in the bare background, and in the masker.
# FastICA needs two channels or more; for one, give `mask` as METHOD.
set -euo pipefail

gst-launch-1.0 -q filesrc location="${1:?input}" ! wavparse ! \
  icasep name=s method="${3:-fastica}" scrub=false \
  s.background ! m.background \
  s.speech ! revmask method=phaseless frame-ms=500 reverb-ms=400 ! m.speech \
  audiomix-bi name=m ! wavenc ! filesink location="${2:?output}"
