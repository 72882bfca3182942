#!/usr/bin/env bash
# Builds the library for arm64, and runs the tests that matter most there under qemu: the network
# on NEON, and privacy. With `--all`, it runs every test of the library, fully optimised.
# The cross compiler comes from conda-forge, so this needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh arm64
root=$PWD/build-arm64-root
tools=$PWD/build-arm64-tools/bin/aarch64-conda-linux-gnu
[[ -x $tools-g++ ]] || micromamba create --quiet --yes --prefix "${tools%/bin/*}" \
  --channel conda-forge 'gxx_impl_linux-aarch64>=15'

# Unpacked, since installing them would add an architecture to the whole machine.
unpack_libraries() {
  local apt=$root/apt
  mkdir -p "$apt"/{lists,archives}/partial
  touch "$apt/status"
  local apart=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1
    -o APT::Sandbox::User="$(id -un)" -o Dir::Cache="$apt" -o Dir::State="$apt"
    -o Dir::State::status="$apt/status")
  apt-get "${apart[@]}" update
  apt-get "${apart[@]}" install --download-only --no-install-recommends libc6-dev libstdc++6 \
    libeigen3-dev libfftw3-dev libgtest-dev libhwy-dev libsndfile1-dev libsodium-dev libsoxr-dev
  find "$apt/archives" -name '*.deb' -print0 | xargs -0 -P "$(nproc)" -I {} dpkg-deb -x {} "$root"
  rm -r "$apt"
  # Debian's links to libraries are absolute, and would lead out of this folder.
  find "$root" -type l -lname '/*' -printf '%l\0%p\0' |
    while read -rd '' target && read -rd '' link; do ln -sfn "$root$target" "$link"; done
  # This compiler does not know Debian's folders for each architecture.
  local libraries=$root/usr/lib/aarch64-linux-gnu
  cat >"$root/cross.ini" <<EOF
[binaries]
cpp = ['$tools-g++', '--sysroot=$root', '-idirafter', '$root/usr/include/aarch64-linux-gnu',
  '-B$libraries', '-static-libstdc++', '-static-libgcc']
ar = '$tools-ar'
strip = '$tools-strip'
pkgconfig = 'pkg-config'

[built-in options]
cpp_link_args = ['-Wl,-rpath-link,$libraries:$root/lib/aarch64-linux-gnu']

[properties]
sys_root = '$root'
pkg_config_libdir = ['$libraries/pkgconfig', '$root/usr/share/pkgconfig']

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
EOF
}
[[ -f $root/cross.ini ]] || unpack_libraries

if [[ ${1:-} == --all ]]; then
  folder=build-arm64-release optimisation=3 filter='*'
else
  folder=build-arm64 optimisation=1
  filter='*Network*:PcmStream.*:Scene.PassesBitForBit*:Scene.KeepsASiren*'
  filter+=':Privacy.Unprocessed*:Privacy.HidesAStream*:Privacy.HidesQuiet*:*/TalkerInOneOfFour'
fi
[[ -f $folder/build.ninja ]] || meson setup $folder --cross-file "$root/cross.ini" -Dwerror=true \
  -Doptimization=$optimisation -Db_pch=true -Dladspa=disabled
ninja -C $folder tests/lib_test

# The oldest core that cameras are likely to have, so that no newer instruction slips in.
timeout 3600 qemu-aarch64 -cpu cortex-a53 -L "$root" $folder/tests/lib_test \
  --gtest_filter="$filter" | tee $folder/test.txt
grep -q '^\[       OK \].*NetworkAgreesWithTheTrainingCode/NEON' $folder/test.txt
