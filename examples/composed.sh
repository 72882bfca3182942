#!/usr/bin/env bash
# composed.sh IN.wav OUT.wav: the job of `speechprivacy mode=mask`, from separate elements.
set -euo pipefail

gst-launch-1.0 -q filesrc location="${1:?input}" ! wavparse ! vad ! icasep name=s \
  s.background ! m.background \
  s.speech ! revmask ! m.speech \
  audiomix-bi name=m ! wavenc ! filesink location="${2:?output}"
