#!/usr/bin/env bash
# install-gcc.sh FOLDER: installs conda-forge's GCC 16 there, for a system whose own is older.
# Needs micromamba. It prints the line that makes a shell use it.
set -euo pipefail

folder=$(realpath -m "${1:?give a folder}")
platform=linux-64
[[ $(uname -m) == x86_64 ]] || platform=linux-$(uname -m)
micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "gxx_impl_$platform=16"

# Or every binary, once installed, would still look for libraries in this folder.
sed -i 's/%{!static:-rpath [^}]*}//' "$folder"/lib/gcc/*/*/specs

mkdir -p "$folder"/{commands,runtime}
# It has to take Debian's headers and libraries.
debian=$(uname -m)-linux-gnu
cat >"$folder/commands/c++" <<EOF
#!/bin/sh
exec "$folder/bin/$(uname -m)-conda-linux-gnu-g++" --sysroot=/ -idirafter /usr/include/$debian \\
  -B/usr/lib/$debian -Wl,-rpath-link,/usr/lib/$debian "\$@"
EOF
chmod +x "$folder/commands/c++"
# The tests and examples load these.
ln -sf "$folder"/lib/lib{stdc++,gcc_s,asan,ubsan,tsan}.so.* "$folder/runtime"
printf 'export PATH=%q:$PATH LD_LIBRARY_PATH=%q\n' "$folder/commands" "$folder/runtime"
