#!/usr/bin/env bash
# install-gcc.sh FOLDER: installs conda-forge's GCC 16 there, for a system whose own is older.
# Needs micromamba. Put FOLDER/commands first on the PATH to use it.
set -euo pipefail

folder=$(realpath -m "${1:?give a folder}")
platform=linux-64
[[ $(uname -m) == x86_64 ]] || platform=linux-$(uname -m)
micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "gxx_impl_$platform=16"

mkdir -p "$folder/commands"
# It has to take Debian's headers and libraries, and the tests have to find its runtime.
debian=$(uname -m)-linux-gnu
cat >"$folder/commands/c++" <<EOF
#!/bin/sh
exec "$folder/bin/$(uname -m)-conda-linux-gnu-g++" --sysroot=/ -idirafter /usr/include/$debian \\
  -B/usr/lib/$debian -Wl,-rpath-link,/usr/lib/$debian -Wl,-rpath,"$folder/lib" "\$@"
EOF
chmod +x "$folder/commands/c++"
echo "export PATH=$folder/commands:\$PATH"
