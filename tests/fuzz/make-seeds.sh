#!/usr/bin/env bash
# make-seeds.sh FOLDER: writes a few valid inputs for each target, for the fuzzer to start from.
set -euo pipefail
source=$(realpath "$(dirname "$0")/../..")
mkdir -p "$1"/{sdp,connection,headers,payloads,relay}
mkdir -p "$1"/{configuration,arguments,templates,captions,truncation,recording}
cd "$1"

count=0
seed() { printf %b "$2" >"$1/seed-$((++count))"; }
bytes() { printf '\\x%02x' "$@"; }

aac='config=1408;sizelength=13;indexlength=3;indexdeltalength=3'
videos=('H264/90000\r\na=fmtp:96 sprop-parameter-sets=Z0IAHg==,aM4=' H265/90000 JPEG/90000)
audios=(PCMA/8000 PCMU/16000/2 G722/8000 G726-32/8000 AAL2-G726-24/8000 L16/44100/2 MPA/90000
  "MPEG4-GENERIC/16000\r\na=fmtp:97 $aac" 'MP4A-LATM/16000\r\na=fmtp:97 config=400028103fc0'
  'OPUS/48000/2\r\na=fmtp:97 sprop-maxcapturerate=16000;sprop-stereo=1')
# One frame of AAC in RFC 3640's framing, which the other codecs take for sound too.
frame=$(bytes 0 16 0 32 1 24 32 7 $(seq 72))
for index in "${!audios[@]}"; do
  sdp="v=0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 ${videos[index % 3]}\r\na=framerate:25\r\n"
  sdp+="m=audio 0 RTP/AVP 97\r\na=rtpmap:97 ${audios[index]}\r\na=control:sound\r\n"
  seed sdp "$sdp"
  seed payloads "$sdp\x00$(bytes 1 80)$frame$(bytes 5 9 24 0 2 103 1 0 2 101 136)"
  packets=
  for n in $(seq 0 11); do
    packets+=$(bytes 16 14 128 224 0 "$n" 0 0 $((14 * n)) 0 0 0 0 1 101 136)
    packets+=$(bytes 5 92 128 225 0 "$n" 0 0 $((80 * n / 256)) $((80 * n % 256)) 0 0 0 2)$frame
    ((n > 1)) || packets+=$(bytes $((2 + n)) 28 128 200 0 6 0 0 0 1 230 $(seq 19))
  done
  seed relay "$(bytes "$index")$sdp\x00$packets"
done

seed connection '\x03$\x00\x00\x02abRTSP/1.0 200 OK\r\nContent-Length: 3\r\n\r\nabc$\x01\x00\x00'
seed headers 'RTP/AVP/TCP;unicast;interleaved=0-1;mode="PLAY"'
seed headers 'RTP/AVP;unicast;client_port=5000-5001;ssrc=1A'
seed headers 'Digest realm="a\\"b", nonce="1", algorithm=MD5, Basic realm="c"'

cp "$source/deploy/cameras.toml" configuration
seed configuration "[publish]\nurl = 'rtsps://a:b@[::1]/x'\n[[camera]]\nname = 'é'\nurl = 'rtsp://c'
audio_codec = 'aac'\naudio_track = 2\ntimeout = 4.5\nlevel_db = -40\ntransport = 'udp'"
for text in 'rtsp://admin:p%40ss@camera:554/a?b' 'rtsps://[::1]/a' 1:02:03.5-1:02:10 12.5-20 3/16; do
  seed arguments "$text"
done
seed templates '[fan]\nmethod = jade\nlevels-db = -6 0 -2 -5 -9 -14 -20 -29\n'
iconv -t UTF-16 "templates/seed-$count" >templates/wide
seed captions '\x06\xB5\x00\x31GA94\x03\x42\xFF\xFCab\xFCcd\x00\x01\xB2GA94\x03\x41\xFF\xFCef'
seed captions '\x00\x00\x01\xB2CC\x01\xF8\x82\xFFab\xFEcd\x00\x00\x01\xB2\x03\x81\x10abcdef'

sound=(-v error -nostdin -y -f lavfi -i sine=r=8000:d=0.2)
for type in wav flac mp3 ogg aac aiff; do
  ffmpeg "${sound[@]}" "recording/seed.$type"
done
for type in mp4 mkv avi ts asf; do
  ffmpeg "${sound[@]}" -f lavfi -i color=s=16x16:d=0.2 -c:v mpeg4 -c:a aac "recording/seed.$type"
done
ffmpeg "${sound[@]}" -c:a aac recording/seed.flv
ffmpeg "${sound[@]}" -rf64 always recording/seed-64.wav
cp recording/seed* truncation
