#!/usr/bin/env bash
# Runs in the fresh system that scripts/test-packages.sh makes, with the packages beside the source.
set -euo pipefail
cd "$(dirname "$0")/.."
source=$PWD
source tests/support/installed.sh

export DEBIAN_FRONTEND=noninteractive
printf 'APT::Get::Assume-Yes "1";\nAPT::Install-Recommends "0";\nquiet "2";\n' >/etc/apt/apt.conf.d/90trial
echo force-unsafe-io >/etc/dpkg/dpkg.cfg.d/trial
apt-get update

# Runs the one command of the manual that holds the text. No systemd runs here to start a unit.
as_documented() {
  local command
  command=$(tests/docs/list-commands.sh | cut -f 2 | grep -F -- "$1")
  command=${command#sudo }
  eval "${command/ --now/}" >/dev/null
}

as_documented 'apt install ../speechprivacy_'
# Before anything else can bring a library that the packages forgot to ask for.
cp deploy/cameras.toml .
as_documented /etc/speechprivacy/
setpriv --reuid speechprivacy --regid speechprivacy --clear-groups \
  speechprivacy check --offline --config /etc/speechprivacy/cameras.toml
apt-get install systemd man-db >/dev/null
[[ $(systemctl is-enabled speechprivacy || true) == disabled ]] || fail "the unit starts unasked"
as_documented 'systemctl enable'
systemctl is-enabled speechprivacy
systemd-analyze verify speechprivacy.service
man speechprivacy | grep redact >/dev/null

try_everything() (
  scripts/demo.sh --installed
  cd "$(mktemp -d)"
  make_speech
  try_program
  try_plugin
  try_ladspa
  try_library
)

as_documented 'apt install ../libspeechprivacy0_'
apt-get install ffmpeg g++ pkgconf >/dev/null
try_everything
binaries=(/usr/lib/*/libspeechprivacy.so /usr/lib/*/gstreamer-1.0/libgstspeechprivacy.so)
expect_fftw_in "${binaries[@]}"

as_documented -nogpl_
try_everything
scripts/check-no-gpl.sh "${binaries[@]}"

apt-get purge speechprivacy speechprivacy-ladspa libspeechprivacy-dev libspeechprivacy0-nogpl \
  gstreamer1.0-speechprivacy-nogpl >/dev/null
left=$(find /usr /etc/systemd -name '*speechprivacy*')
[[ -z $left ]] || fail "purging leaves $left"
echo "The packages work"
