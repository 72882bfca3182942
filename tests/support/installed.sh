# Functions that try each installed part on real speech, in the current folder. The parts are found
# as a user's would be, and `speechprivacy score` judges them all. $source is the project's root.

fail() {
  echo "FAILED: $1" >&2
  exit 1
}

# The noise is fresh each time, and moves the score by about 0.02. The input scores far above this.
words_are_gone() {
  local scores
  scores=$(speechprivacy score --speech speech.wav "$1") || fail "$1 cannot be scored"
  awk '$1 == "estoi" { hidden = $2 > -0.2 && $2 < 0.2 } END { exit !hidden }' <<<"$scores"
}

expect_no_words() {
  words_are_gone out.wav || fail "$1 leaves the words"
  rm out.wav
  echo "$1 takes the words out"
}

make_speech() {
  sox -R /usr/share/pocketsphinx/test/data/librivox/*-0880.wav speech.wav highpass 80 gain -n -12
  sox -R speech.wav noise.wav synth pinknoise gain -40
  sox -Rm -v 1 speech.wav -v 1 noise.wav in.wav
  ! words_are_gone in.wav || fail "the measure passes unprocessed speech"
}

try_program() {
  speechprivacy redact in.wav -o out.wav
  expect_no_words "The program"
}

try_plugin() {
  gst-launch-1.0 -q filesrc location=in.wav ! wavparse ! speechprivacy seed=1 ! wavenc ! \
    filesink location=out.wav
  expect_no_words "The plugin"
}

try_ladspa() {
  ffmpeg -v error -nostdin -i in.wav -af ladspa=speechprivacy:speechprivacy_mono:latency=1 out.wav
  expect_no_words "The LADSPA library"
}

try_filter() {
  sox in.wav -t f32 - | "$1" | sox -R -t f32 -r 16000 -c 1 - -b 16 out.wav
  expect_no_words "The library's example"
}

try_library() {
  local flags headers
  read -ra flags < <(pkg-config --cflags --libs speechprivacy)
  # No installed header may need one that is not.
  mapfile -t headers < <(find "${PKG_CONFIG_SYSROOT_DIR:-}$(env -u PKG_CONFIG_SYSROOT_DIR \
    pkg-config --variable includedir speechprivacy)/speechprivacy" -name '*.h')
  ((${#headers[@]} > 0)) || fail "there are no headers"
  c++ -std=c++20 "${headers[@]/#/-include}" "$source/examples/library/filter.cpp" "${flags[@]}" \
    -o filter
  try_filter ./filter
  c++ -std=c++20 "$source/tests/catching_host.cpp" "${flags[@]}" -o catching
  ./catching || fail "a host cannot catch the library's exceptions"
}

expect_fftw_in() {
  local binary verdict
  for binary in "$@"; do
    if verdict=$("$source/scripts/check-no-gpl.sh" "$binary" 2>&1) || [[ $verdict != *"loads FFTW"* ]]; then
      fail "the check for GPL code misses FFTW in $binary: $verdict"
    fi
  done
}
