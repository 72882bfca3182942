#!/usr/bin/env bash
# camera.sh rtsp://URL OUT.mkv [h264|h265]: records a camera until Ctrl-C. Video is not decoded.
set -euo pipefail
camera=(rtspsrc name=camera location="${1:?address}" protocols=tcp latency=200)
output=${2:?output}
codec=${3:-h264}

audio=(camera. ! application/x-rtp,media=audio ! decodebin ! audioconvert ! audioresample !
  speechprivacy on-error=silence ! audioconvert ! audioresample ! opusenc ! queue ! recorder.audio_0)
# The muxer would wait for ever for a track that the camera does not have, so a trial run goes on
# until the first audio packet, or until it is clear that none will come. Its exit status would not
# do: rtspsrc fails at times while it shuts down, or if the pad that appears first stays unlinked.
exec 3< <(LC_ALL=C exec timeout 10 gst-launch-1.0 "${camera[@]}" \
  camera. ! application/x-rtp,media=video ! fakesink async=false \
  camera. ! application/x-rtp,media=audio ! identity name=heard error-after=1 ! fakesink 2>&1)
trial=$(grep -m 1 -E 'GstIdentity:heard|Delayed linking failed' <&3) || true
kill $! 2>/dev/null || true
wait $! || true
if [[ $trial != *heard* ]]; then
  echo "No audio came from the camera, so only its video is recorded." >&2
  audio=()
fi

exec gst-launch-1.0 -qe "${camera[@]}" "${audio[@]}" \
  camera. ! application/x-rtp,media=video ! "rtp${codec}depay" ! "${codec}parse" ! queue ! \
  recorder.video_0 matroskamux name=recorder ! filesink location="$output"
