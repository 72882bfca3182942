#!/usr/bin/env bash
# Installs Debian 12 packages for the given uses, which are the cases below.
set -euo pipefail

packages=()
for use in "$@"; do
  case "$use" in
    build)
      packages+=(g++ meson ninja-build pkg-config libhwy-dev libfftw3-dev libsodium-dev
        libeigen3-dev libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev gstreamer1.0-tools
        gstreamer1.0-plugins-base gstreamer1.0-plugins-good libavformat-dev libavcodec-dev
        libswresample-dev libcli11-dev nlohmann-json3-dev libcairo2-dev fonts-dejavu-core
        ladspa-sdk libgstrtspserver-1.0-dev libsoup-3.0-dev libtomlplusplus-dev glib-networking
        ca-certificates) ;;
    demo) packages+=(sox pocketsphinx-testdata gstreamer1.0-tools gstreamer1.0-plugins-good) ;;
    test)
      packages+=(libgtest-dev libsndfile1-dev libsoxr-dev ffmpeg pipewire-bin bsdutils
        pocketsphinx-testdata asterisk-core-sounds-en-wav curl openssl
        gstreamer1.0-plugins-bad python3-gi gir1.2-gstreamer-1.0) ;;
    lint) packages+=(git clang-format-22 clang-tidy-22) ;;
    deployment) packages+=(chromium systemd) ;;
    python)
      packages+=(python3-venv python3-gi gir1.2-gstreamer-1.0 ffmpeg pocketsphinx-testdata
        asterisk-moh-opsound-g722 time) ;;
    install) packages+=(git binutils) ;;
    arm64) packages+=(meson ninja-build pkg-config qemu-user
      pocketsphinx-testdata asterisk-core-sounds-en-wav) ;;
    packages) packages+=(git build-essential debhelper lintian debootstrap) ;;
    clang) packages+=(clang-22 libclang-rt-22-dev) ;;
    *) echo "unknown use '$use': see the cases in $0" >&2; exit 2 ;;
  esac
done

missing=()
for package in "${packages[@]}"; do
  status=$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null || true)
  [[ $status == installed ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -q
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -qy --no-install-recommends "${missing[@]}"
