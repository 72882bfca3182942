#!/usr/bin/env bash
# Tests `serve` with MediaMTX and Chromium, and deploy/ with systemd and a Kubernetes API server.
# The servers come from conda-forge, so this needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

servers=$PWD/build/servers
scripts/install-dependencies.sh build demo test
[[ -f build/build.ninja ]] || meson setup build -Dauto_features=enabled
[[ -x $servers/bin/kube-apiserver ]] || micromamba create --quiet --yes --prefix "$servers" \
  --channel conda-forge mediamtx kubernetes-server kubernetes-client etcd &
servers_setup=$!
scripts/install-dependencies.sh deployment
ninja -C build tools/speechprivacy tests/serve/neighbours_test
wait $servers_setup
export PATH=$PWD/build/tools:$servers/bin:$PATH TOOLS_DIR=$PWD/build/tools

# They mostly wait, so they run side by side.
build/tests/serve/neighbours_test &
neighbours=$!
tests/serve/deploy_test.sh
wait $neighbours
