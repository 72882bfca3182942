#!/usr/bin/env bash
# ornberg-gated.sh IN.wav OUT.wav [METHOD]:
# Örnberg's dynamic chain, in which a detector switches the voice
# disguise on. Between talks the two branches add up to the input. The words stay.
# FastICA needs two channels or more; for one, give `mask` as METHOD.
set -euo pipefail

gst-launch-1.0 -q filesrc location="${1:?input}" ! wavparse ! vad ! \
  icasep name=s method="${3:-fastica}" scrub=false \
  s.background ! m.background \
  s.speech ! voiceanon method=chorus ! m.speech \
  audiomix-bi name=m ! wavenc ! filesink location="${2:?output}"
