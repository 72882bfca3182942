#!/usr/bin/env bash
# Makes .venv, for training and evaluation. `--all` adds what only some evaluations need.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh python
# Debian's own Python, because it has GStreamer's bindings.
[[ -x .venv/bin/pip ]] || /usr/bin/python3 -m venv --system-site-packages .venv
.venv/bin/pip install --quiet --requirement tools/requirements.txt
if [[ ${1:-} == --all ]]; then
  # Resemblyzer's own list names a webrtcvad that has no wheel, and a backport of `typing`.
  .venv/bin/pip install --quiet librosa webrtcvad-wheels ai-edge-litert matplotlib
  .venv/bin/pip install --quiet --no-deps resemblyzer==0.1.4
fi
