#!/usr/bin/env bash
# microphone.sh [SOURCE [SINK]]: plays the microphone with a murmur in place of the words.
# Wear headphones. SOURCE and SINK are parts of a launch line, such as 'alsasrc device=hw:1'.
set -euo pipefail
read -ra source <<<"${1:-autoaudiosrc}"
read -ra sink <<<"${2:-autoaudiosink}"

gst-launch-1.0 -qe "${source[@]}" ! audioconvert ! audioresample ! speechprivacy mode=mask ! \
  audioconvert ! audioresample ! "${sink[@]}"
