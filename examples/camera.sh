#!/usr/bin/env bash
# camera.sh rtsp://URL OUT.mkv [h264|h265]: records a camera until Ctrl-C. Video is not decoded.
set -euo pipefail
codec=${3:-h264}

exec gst-launch-1.0 -qe rtspsrc name=camera location="${1:?address}" protocols=tcp latency=200 \
  camera. ! application/x-rtp,media=video ! "rtp${codec}depay" ! "${codec}parse" ! queue ! \
  recorder.video_0 \
  camera. ! application/x-rtp,media=audio ! decodebin ! audioconvert ! audioresample ! \
  speechprivacy on-error=silence ! audioconvert ! audioresample ! opusenc ! queue ! recorder.audio_0 \
  matroskamux name=recorder ! filesink location="${2:?output}"
