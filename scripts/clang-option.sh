#!/usr/bin/env bash
# Prints the option that gives clang the C++ library of the GCC in use, and not Debian's older one.
set -euo pipefail
echo "--gcc-install-dir=$(dirname "$(realpath "$(c++ -print-libgcc-file-name)")")"
