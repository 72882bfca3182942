#!/usr/bin/env bash
# Makes .venv, for training and evaluation.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh python
# Debian's own Python, because it has GStreamer's bindings.
[[ -x .venv/bin/pip ]] || /usr/bin/python3 -m venv --system-site-packages .venv
.venv/bin/pip install --quiet --requirement tools/requirements.txt
