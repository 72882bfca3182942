# Shell functions with the names of the manual's commands. Each does the nearest real thing that
# needs no root, corpus, microphone or camera. $source, $build and $camera are set.

speechprivacy() {
  [[ $1 == serve ]] || { command speechprivacy "$@"; return; }
  "$build/tools/speechprivacy" "$@" --port 0 2>serve.log &
  until grep -qs 'connected to' serve.log; do
    kill -0 $! || { cat serve.log; return 1; }
    sleep 0.05
  done
  kill $!
  wait $!
}

gst-launch-1.0() {
  local words=() word
  for word in "$@"; do
    case $word in
      autoaudiosrc) words+=(audiotestsrc num-buffers=20) ;;
      autoaudiosink) words+=(fakesink) ;;
      *) words+=("$word") ;;
    esac
  done
  command gst-launch-1.0 "${words[@]}"
}

ffmpeg() { command ffmpeg -nostdin -y "$@"; }

# The build under test is asked, and never changed.
meson() {
  local verb=$1 options=() word
  shift
  case $verb in
    setup | configure)
      for word in "$@"; do
        [[ $word != -* ]] || options+=("$word")
      done
      command meson setup "$(mktemp -dp .)" "$source" "${options[@]}" ;;
    compile) command meson compile "$@" --ninja-args=-n ;;
    install) command meson install "$@" --dry-run --no-rebuild ;;
    devenv)
      while [[ ${1:-} == -* ]]; do
        options+=("$1" "$2")
        shift 2
      done
      command meson devenv "${options[@]}" true
      "$@" ;;
    *) return 1 ;;
  esac
}

ninja() { command ninja -n "$@"; }

# tests/packages_test.sh runs these as root. Here their names are held to the packages' files.
sudo() {
  local word
  case $1 in
    meson) "$@" ;;
    apt)
      for word in "${@:3}"; do
        word=${word##*/}
        grep -qx "Package: ${word%%_*}" "$source/debian/control"
      done ;;
    install)
      word=${*: -1}
      word=${word#/}
      grep -qx "${word%/}" "$source"/debian/*.dirs
      grep -q -- "--config /${word%/}/${*: -2:1} " "$source"/deploy/*.service ;;
    systemctl) [[ -f $source/deploy/${*: -1}.service ]] ;;
    *) return 1 ;;
  esac
}

dpkg-buildpackage() { grep -qx "dpkg-buildpackage $*" "$source/scripts/test-packages.sh"; }

# Other tests give these their files.
names_a_file() {
  while [[ $1 != -[fc] ]]; do shift; done
  [[ -f $2 ]]
}
pipewire() { names_a_file "$@"; }
kubectl() { names_a_file "$@"; }
podman() { [[ $1 == push ]] || names_a_file "$@"; }

# A script takes minutes. It has to be there, and to know the options.
script() {
  local word
  [[ -x $1 ]]
  bash -n "$1"
  for word in "${@:2}"; do
    [[ $word != -* ]] || grep -q -- "$word" "$1"
  done
}

# tests/python/test_manual.py gives the arguments to the module's parser.
python_module() { [[ -f ${1//.//}.py || -f ${1//.//}/__main__.py ]]; }

# It is built only on request. Its filter has to match a test.
long_test() {
  local word name
  command ninja -n -C build "$1"
  for word in "${@:2}"; do
    for name in $(sed -nE 's/^TEST(_.)?\((\w+), (\w+)\).*/\2.\3/p' "$1.cpp") ''; do
      [[ $name != ${word#--gtest_filter=} ]] || break
    done
    [[ -n $name ]]
  done
}
