#!/usr/bin/env bash
# Lists each line of a shell block in the manual, and each command with an option in its running
# text, as three fields between tabs: PAGE:LINE, the command, and "block" or "text".
set -euo pipefail
cd "$(dirname "$0")/../.."

awk '
  /^ *```/ { fenced = !fenced; shell = fenced && /```(sh|bash|shell|console)$/; next }
  shell {
    sub(/(^| +)# .*/, "")
    sub(/^ +/, "")
    command = command $0
    if (!sub(/\\$/, "", command) && command != "") {
      print FILENAME ":" FNR "\t" command "\tblock"
      command = ""
    }
  }
  !fenced {
    count = split($0, spans, "`")
    for (i = 2; i < count; i += 2) {
      if (spans[i] ~ /^(sudo )?(speechprivacy|gst-[a-z]+-1\.0|ffmpeg|meson|ninja) (.* )?-/ ||
          spans[i] ~ /^(scripts\/[a-z0-9-]+\.sh|\.venv\/bin\/python -m)/) {
        print FILENAME ":" FNR "\t" spans[i] "\ttext"
      }
    }
  }
' README.md docs/*.md
