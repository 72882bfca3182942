#!/usr/bin/env bash
# check-no-gpl.sh BINARY...: fails unless each library or plugin is fit for a closed-source host.
set -euo pipefail

# docs/licences.md gives the licence of each. Anything else has to be looked up and added to both.
known='^(ld-linux.*|lib(c|m|gcc_s|stdc\+\+|hwy|sodium|(glib|gobject)-2\.0|gst(reamer|base|audio)-1\.0))\.so'

status=0
refuse() {
  echo "$binary: $1" >&2
  status=1
}

(($# > 0))
for binary in "$@"; do
  needed=$(objdump -p "$binary" | awk '$1 == "NEEDED" { print $2 }')
  loaded=$(ldd "$binary")
  for library in $needed; do
    [[ $library =~ $known ]] || refuse "links $library, which is not known to be free of the GPL"
  done
  [[ $loaded != *libfftw* ]] || refuse "loads FFTW"
  # A static FFTW leaves its name in the text of its plans, even without symbols.
  ! grep -aq 'fftwf\?[-_]' "$binary" || refuse "holds or calls FFTW's code"
  ! grep -aqzx GPL "$binary" || refuse "declares itself to be under the GPL"
done
exit $status
