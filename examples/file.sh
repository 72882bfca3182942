#!/usr/bin/env bash
# file.sh IN OUT.wav: takes the words out of any sound file that GStreamer reads.
set -euo pipefail

gst-launch-1.0 -q filesrc location="${1:?input}" ! decodebin ! audioconvert ! audioresample ! \
  speechprivacy ! wavenc ! filesink location="${2:?output}"
