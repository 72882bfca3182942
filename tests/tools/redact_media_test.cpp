// `speechprivacy redact` on what recorders, phones and body cameras write. FFmpeg's own programs
// make the inputs and read the outputs.

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "support/workshop.h"

namespace speechprivacy::test {
namespace {

// Every recording has a click at this time, by which its sound is located.
constexpr double kClickS = 0.8;

Scene talk_after_a_click(int utterance_index) {
  Scene talk = scene(utterance_index, 20);
  for (std::size_t i = 0; i < 16; ++i) {
    const auto offset = static_cast<float>(i) - 8;
    talk.background[samples_in(kClickS) + i - 8] +=
        0.8F * std::cos(offset * 0.7F) * std::cos(offset * 0.19F);
  }
  return talk;
}

std::ptrdiff_t click_in(const Signal& sound) {
  return std::ranges::max_element(sound) - sound.begin();
}

struct Recording {
  const char* name;
  // FFmpeg's arguments, or more commands. $V is a video input, and $H264 its encoder.
  const char* recipe;
  const char* input;
  const char* output;
  const char* audio_codecs;
};

std::ostream& operator<<(std::ostream& stream, const Recording& recording) {
  return stream << recording.recipe;
}

constexpr auto kRecordings = std::to_array<Recording>({
    {"Mp4", "$V -i a.wav $H264 -c:a aac -ar 48000 -ac 2", "in.mp4", "out.mp4", "aac"},
    {"Mp4At8kHz", "$V -i a.wav $H264 -c:a aac -ar 8000", "in.mp4", "out.mp4", "aac"},
    {"MkvWithBFramesToMp4", "$V -i a.wav $H264 -c:a aac", "in.mkv", "out.mp4", "aac"},
    {"Mkv", "$V -i a.wav $H264 -c:a aac", "in.mkv", "out.mkv", "aac"},
    {"Mp4ToMkv", "$V -i a.wav $H264 -c:a aac", "in.mp4", "out.mkv", "aac"},
    {"AviWithG711ToMkv", "$V -i a.wav $H264 -c:a pcm_mulaw -ar 8000", "in.avi", "out.mkv",
     "pcm_mulaw"},
    {"AviWithG711ToMp4", "$V -i a.wav $H264 -bf 0 -c:a pcm_alaw -ar 8000", "in.avi", "out.mp4",
     "aac"},
    {"AviWithMjpegAndMp3", "$V -i a.wav -c:v mjpeg -c:a libmp3lame", "in.avi", "out.avi", "mp3"},
    {"WavWithG726", "-i a.wav -c:a g726 -ar 8000 -b:a 32k", "in.wav", "out.wav", "adpcm_g726"},
    {"TrimmedWithAnEditList",
     "$V -itsoffset 0.3 -i a.wav $H264 -c:a aac whole.mp4; ffmpeg -ss 0.3 -i whole.mp4 -c copy",
     "in.mp4", "out.mp4", "aac"},
    {"MovWithH265AndG711",
     "$V -i a.wav -c:v libx265 -preset ultrafast -x265-params log-level=none -tag:v hvc1 -c:a "
     "pcm_alaw",
     "in.mov", "out.mov", "pcm_alaw"},
    {"TransportStream", "$V -i a.wav $H264 -c:a aac", "in.ts", "out.ts", "aac"},
    {"TransportStreamWithMp2", "$V -i a.wav $H264 -c:a mp2", "in.ts", "out.ts", "mp2"},
    {"TransportStreamToMp4", "$V -i a.wav $H264 -c:a aac", "in.ts", "out.mp4", "aac"},
    {"Avchd", "$V -i a.wav $H264 -c:a pcm_bluray -ar 48000", "in.m2ts", "out.m2ts", "pcm_bluray"},
    {"Mp4WithBFramesToAvi", "$V -i a.wav $H264 -c:a aac", "in.mp4", "out.avi", "aac"},
    {"TwoAudioTracks", "$V -i a.wav -i b.wav -map 0 -map 1 -map 2 $H264 -c:a:0 libopus -c:a:1 flac",
     "in.mkv", "out.mkv", "opus flac"},
    {"AudioStartsLate", "$V -itsoffset 4 -i a.wav $H264 -c:a aac", "in.mkv", "out.mp4", "aac"},
    {"AudioStartsLateToAvi", "$V -itsoffset 4 -i a.wav $H264 -bf 0 -c:a pcm_s16le", "in.mkv",
     "out.avi", "pcm_s16le"},
    {"GapInTheAudio", "$V -i a.wav $H264 -af 'aselect=not(between(t\\,0.2\\,0.4))' -c:a pcm_s16le",
     "in.mkv", "out.mkv", "pcm_s16le"},
    {"Wav", "-i a.wav -c:a pcm_s24le -ar 44100 -ac 2", "in.wav", "out.wav", "pcm_s24le"},
    {"WavAt192kHz", "-i a.wav -c:a pcm_f32le -ar 192000", "in.wav", "out.wav", "pcm_f32le"},
    {"WavFromAPipe", "-i a.wav -f wav - | cat >", "in.wav", "out.wav", "pcm_s16le"},
    {"WavWithAdpcm", "-i a.wav -c:a adpcm_ima_wav", "in.wav", "out.wav", "adpcm_ima_wav"},
    {"Flac", "-i a.wav", "in.flac", "out.flac", "flac"},
    {"Mp3", "-i a.wav -ar 44100", "in.mp3", "out.mp3", "mp3"},
    {"Vorbis", "-i a.wav", "in.ogg", "out.ogg", "vorbis"},
    {"Opus", "-i a.wav", "in.opus", "out.opus", "opus"},
    {"M4a", "-i a.wav", "in.m4a", "out.m4a", "aac"},
    {"Adts", "-i a.wav", "in.aac", "out.aac", "aac"},
});

class Media : public Workshop {
 protected:
  void SetUp() override {
    save("a.wav", talks_[0].mixture());
    save("b.wav", talks_[1].mixture());
  }

  void make(const std::string& recipe, const std::string& name) const {
    run("V='-f lavfi -i testsrc2=s=64x48:r=10:d=6' H264='-c:v libx264 -preset veryfast -g 20 -bf "
        "2'\nffmpeg " +
        recipe + " " + name);
  }

  struct Frames {
    std::vector<double> times_s;
    std::vector<std::string> checksums;
  };

  Frames frames_of(const std::string& name) const {
    Frames frames;
    std::istringstream lines(run("ffmpeg -copyts -i " + name +
                                 " -map 0:v -vsync passthrough -enc_time_base 1:1000 -f framecrc - "
                                 "| grep -v '^#' | cut -d, -f3,6"));
    double milliseconds = 0;
    for (std::string comma, checksum; lines >> milliseconds >> comma >> checksum;) {
      frames.times_s.push_back(milliseconds / 1000);
      frames.checksums.push_back(checksum);
    }
    return frames;
  }

  // Returns by how much the output's timestamps are later.
  double expect_same_video(const std::string& input, const std::string& output) const {
    const Frames before = frames_of(input);
    const Frames after = frames_of(output);
    EXPECT_GE(before.checksums.size(), 50);
    EXPECT_EQ(after.checksums, before.checksums);
    const double shift_s = after.times_s.at(0) - before.times_s.at(0);
    EXPECT_NEAR(after.times_s.back() - before.times_s.back(), shift_s, 0.005);
    return shift_s;
  }

  const std::array<Scene, 2> talks_{talk_after_a_click(0), talk_after_a_click(1)};
};

class EachRecording : public Media, public testing::WithParamInterface<Recording> {};

TEST_P(EachRecording, KeepsFramesSyncAndCodecAndLosesTheWords) {
  const auto& [name, recipe, input, output, codecs] = GetParam();
  make(recipe, input);
  const std::string original = contents(input);
  run(std::string("speechprivacy redact --seed 1 ") + input + " -o " + output);
  ASSERT_TRUE(exists(output));
  EXPECT_TRUE(contents(input) == original);
  const std::string facts =
      probe(output,
            "-select_streams a -show_entries "
            "stream=codec_name:format_tags:stream_tags:program_tags -of flat");
  EXPECT_TRUE(facts.contains("speech removed")) << facts;

  const double shift_s =
      std::string_view(recipe).contains("$V") ? expect_same_video(input, output) : 0;
  std::istringstream expected_codecs(codecs);
  int track = 0;
  for (std::string codec; expected_codecs >> codec; ++track) {
    EXPECT_TRUE(facts.contains(std::to_string(track) + ".codec_name=\"" + codec + "\"")) << facts;
    const Signal before = audio_of(input, track);
    const Signal after = audio_of(output, track);
    EXPECT_NEAR(static_cast<double>(click_in(after) - click_in(before)) / kRate, shift_s, 0.010);
    EXPECT_NEAR(static_cast<double>(std::ssize(after) - std::ssize(before)) / kRate, shift_s, 0.15);

    const Signal& speech = talks_.at(track).speech;
    const auto aligned = [&](const Signal& sound) {
      const std::size_t first = click_in(sound) + kRate - samples_in(kClickS);
      return slice(padded(sound, kRate, kRate), first, first + speech.size());
    };
    EXPECT_GT(leak(speech, aligned(before)), 0.5);
    expect_hidden(speech, aligned(after));
  }
}

INSTANTIATE_TEST_SUITE_P(Redact, EachRecording, testing::ValuesIn(kRecordings),
                         [](const auto& recording) { return recording.param.name; });

TEST_F(Media, KeepsVideoPacketsRotationAndCreationTime) {
  make(
      "$V -i a.wav $H264 flat.mp4; ffmpeg -i flat.mp4 -c copy -metadata:s:v rotate=90 -metadata "
      "creation_time=2020-02-03T04:05:06Z",
      "in.mp4");
  run("speechprivacy redact in.mp4 -o out.mp4");
  const std::string packets =
      "-select_streams v -show_data_hash md5 -show_entries "
      "packet=pts_time,dts_time,data_hash:stream_side_data=rotation:format_tags=creation_time";
  EXPECT_EQ(probe("out.mp4", packets), probe("in.mp4", packets));
  EXPECT_TRUE(probe("out.mp4", "-show_entries stream_side_data=rotation").contains("90"));
  EXPECT_TRUE(probe("out.mp4", packets).contains("2020-02-03T04:05:06"));
}

TEST_F(Media, DropsWhatElseCanCarryTheWordsAndSaysSo) {
  run("printf '1\\n00:00:01,000 --> 00:00:02,000\\nSECRETWORDS\\n' > words.srt");
  make(
      "$V -i a.wav -i words.srt -map 0 -map 1 -map 2 $H264 -c:a flac -attach b.wav -metadata:s:t "
      "mimetype=audio/wav -metadata lyrics=SECRETWORDS -metadata:s:a title=SECRETWORDS",
      "in.mkv");
  const std::string said = run("speechprivacy redact in.mkv -o out.mkv");
  for (const char* notice : {"track 2 (subtitle)", "track 3 (attachment)", "'LYRICS'", "'title'"}) {
    EXPECT_TRUE(said.contains(notice)) << said;
  }
  EXPECT_EQ(probe("out.mkv", "-show_entries stream=codec_type"), "video\naudio\n");
  EXPECT_TRUE(contents("in.mkv").contains("SECRETWORDS"));
  EXPECT_FALSE(contents("out.mkv").contains("SECRETWORDS"));
}

TEST_F(Media, IsNotMisledByTheFalseRateInAnAviHeader) {
  make("$V -i a.wav $H264 -c:a g726 -ar 8000 -b:a 32k", "in.avi");
  run("speechprivacy redact in.avi -o out.avi");
  const Signal sound = audio_of("out.avi");
  EXPECT_NEAR(static_cast<double>(sound.size()), static_cast<double>(talks_[0].speech.size()), 16);
  EXPECT_NEAR(static_cast<double>(click_in(sound)) / kRate, kClickS, 0.010);
}

TEST_F(Media, GoesOnAfterARecordersClockRestarts) {
  make("$V -i a.wav $H264 -c:a aac", "part.ts");
  // The second part is marked as a discontinuity, as a recorder that restarts would.
  make("$V -i a.wav $H264 -c:a aac -mpegts_flags initial_discontinuity", "next.ts");
  run("cat part.ts next.ts > in.ts; speechprivacy redact in.ts -o out.mp4");
  const Frames frames = frames_of("out.mp4");
  ASSERT_EQ(frames.times_s.size(), 120);
  const Signal sound = audio_of("out.mp4");
  const auto second_part = samples_in(frames.times_s[60]);
  EXPECT_NEAR(static_cast<double>(click_in(slice(sound, second_part, sound.size()))) / kRate,
              kClickS, 0.010);
}

TEST_F(Media, StartsAtZeroWhateverTheRecordersClockSays) {
  for (const char* clock_s : {"50000", "95440"}) {
    make(std::string("$V -i a.wav $H264 -c:a aac -output_ts_offset ") + clock_s, "in.ts");
    run("speechprivacy redact in.ts -fo out.mp4");
    const Frames frames = frames_of("out.mp4");
    ASSERT_EQ(frames.times_s.size(), 60);
    EXPECT_LT(frames.times_s[0], 0.1);
    EXPECT_NEAR(static_cast<double>(click_in(audio_of("out.mp4"))) / kRate - frames.times_s[0],
                kClickS, 0.010);
  }
}

TEST_F(Media, BlanksCaptionsInsideTheVideo) {
  // An SEI message with the captions "pop on, 'SECRET', show", before the first frame.
  run(R"(ffmpeg -f lavfi -i testsrc2=s=64x48:r=10:d=6 -c:v libx264 -bf 0 plain.h264
         { printf '\0\0\0\1\6\4\32\xb5\0\x31GA94\3\x45\xff\xfc\x94\x20\xfc\xd3\x45\xfc\x43\x52\xfc\x45\x54\xfc\x94\x2f\xff\x80'
           cat plain.h264; } > captioned.h264
         ffmpeg -r 10 -i captioned.h264 -i a.wav -c:v copy in.mp4)");
  const auto captions_of = [&](const std::string& name) {
    return run("ffmpeg -f lavfi -i 'movie=" + name + "[out0+subcc]' -map 0:s -f srt -");
  };
  ASSERT_TRUE(contents("in.mp4").contains("\xfc\x43\x52"));
  EXPECT_TRUE(run("speechprivacy redact in.mp4 -o out.mp4").contains("closed captions"));
  EXPECT_FALSE(contents("out.mp4").contains("\xfc\x43\x52"));
  EXPECT_EQ(captions_of("out.mp4"), "");
  expect_same_video("in.mp4", "out.mp4");
}

TEST_F(Media, BlanksTheCaptionsOfDvdsAndCableInMpeg2) {
  // Both kinds of user data, before the first group of pictures.
  run(R"(ffmpeg -f lavfi -i testsrc2=s=64x48:r=10:d=6 plain.m2v
         at=$(LC_ALL=C grep -aboP '\x00\x00\x01\xb8' plain.m2v | cut -d: -f1 | sed -n 1p)
         { head -c $at plain.m2v
           printf '\0\0\1\xb2CC\1\xf8\x81\xffSE\xfeCR\0\0\1\xb2\3\x81\x10WORDS\xff'
           tail -c +$((at + 1)) plain.m2v; } > captioned.m2v
         ffmpeg -fflags +genpts -r 10 -i captioned.m2v -c copy in.ts)");
  EXPECT_TRUE(run("speechprivacy redact in.ts -o out.mkv").contains("closed captions"));
  for (const char* words : {"SE\376CR", "WORDS"}) {
    EXPECT_TRUE(contents("in.ts").contains(words));
    EXPECT_FALSE(contents("out.mkv").contains(words));
  }
  expect_same_video("in.ts", "out.mkv");
}

TEST_F(Media, BlanksTheSoundInsideDvFrames) {
  // A pack of captions takes the place of one that is empty.
  run(R"(ffmpeg -f lavfi -i testsrc2=s=720x576:r=25:d=0.2 -f lavfi -i sine=r=48000:d=0.2 -ac 2 in.dv
         printf '\x65WORD' | dd of=in.dv bs=1 seek=263 conv=notrunc status=none
         ffmpeg -i in.dv -c copy in.avi)");
  EXPECT_TRUE(run("speechprivacy redact in.avi -o out.avi").contains("blanked the sound"));
  run("for each in in out; do ffmpeg -i $each.avi -c:v copy -f rawvideo $each-frames.dv; done");
  EXPECT_GT(rms_of(audio_of("in-frames.dv")), 0.01);
  EXPECT_EQ(rms_of(audio_of("out-frames.dv")), 0);
  EXPECT_TRUE(contents("in.avi").contains("WORD"));
  EXPECT_FALSE(contents("out.avi").contains("WORD"));
  EXPECT_EQ(frames_of("out.avi").checksums, frames_of("in.avi").checksums);
}

TEST_F(Media, RefusesSoundThatTakesTheVideosPlaceInATransportStream) {
  make("$V -i a.wav $H264 -c:a aac", "both.ts");
  make("-i b.wav -c:a aac -mpegts_flags initial_discontinuity", "sound.ts");
  expect_failure("cat both.ts sound.ts > in.ts; speechprivacy redact in.ts -o out.ts",
                 "video track 0 also holds something else");
}

TEST_F(Media, RefusesVideoThatWouldNotPlay) {
  make(
      "$V $H264 -encryption_scheme cenc-aes-ctr -encryption_key $(printf %032d 1) "
      "-encryption_kid $(printf %032d 2)",
      "locked.mp4");
  expect_failure("speechprivacy redact locked.mp4 -o out.mp4", "track 0 is encrypted");

  // The second part of each has another size, and loses its file header.
  make("$V $H264", "first.flv");
  const std::string second = "$V $H264 -s 32x32 -output_ts_offset 6.2 -flvflags no_metadata ";
  make(second + "-f flv - | tail -c +14 | cat first.flv - >", "beside.flv");
  expect_failure("speechprivacy redact beside.flv -o out.mkv", "changes its encoding");
  make(second + "-x264-params repeat-headers=1 -f flv - | tail -c +14 | cat first.flv - >",
       "within.flv");
  run("speechprivacy redact within.flv -o out.mkv");
  expect_same_video("within.flv", "out.mkv");
}

TEST_F(Media, KeepsEveryMicrophoneOfAnArray) {
  for (const auto& [channels, output] :
       {std::pair{3, "out.m4a"}, {6, "out.m4a"}, {8, "out.m4a"}, {4, "out.opus"}}) {
    // Each has its own level. AU does not say what its channels are.
    std::string levels = std::to_string(channels) + "c";
    for (int channel = 0; channel < channels; ++channel) {
      levels += "|c" + std::to_string(channel) + "=0." + std::to_string(channel + 2) + "*c0";
    }
    make("-f lavfi -i sine=1000:r=16000:d=0.5 -af 'pan=" + levels + "'", "in.au");
    run(std::string("speechprivacy redact in.au --keep 0-1 -fo ") + output + "\nffmpeg -i " +
        output + " -f f32le out.raw");
    const std::string bytes = contents("out.raw");
    Signal all(bytes.size() / sizeof(float));
    bytes.copy(reinterpret_cast<char*>(all.data()), all.size() * sizeof(float));
    for (int channel = 0; channel < channels; ++channel) {
      // The tone's RMS is 0.088.
      EXPECT_NEAR(rms_of(channel_of(all, channel, channels)) / 0.0088, channel + 2, 0.45)
          << output << " of " << channels;
    }
  }
}

TEST_F(Media, DoesNotBringBackFramesThatAnEditListCutsFromTheEnd) {
  make("$V -i a.wav $H264 -bf 0", "in.mp4");
  // The first edit's length is 12 bytes after the box's name. It becomes 5100 ms.
  run(R"(at=$(grep -aboF elst in.mp4 | cut -d: -f1 | sed -n 1p)
         printf '\0\0\x13\xec' | dd of=in.mp4 bs=1 seek=$((at + 12)) conv=notrunc status=none
         speechprivacy redact in.mp4 -o out.mp4)");
  EXPECT_EQ(frames_of("in.mp4").checksums.size(), 51);
  expect_same_video("in.mp4", "out.mp4");
}

TEST_F(Media, TakesFilesWithTagsPaddingOrAnEmptyTrack) {
  make("$V -i a.wav $H264 -af aselect=0 -c:a mp2", "microphone-off.ts");
  run(R"(mkdir in; mv microphone-off.ts in; ffmpeg -i a.wav a.flac a.mp3
         { cat a.flac; printf 'TAG%125s' ''; } > in/tagged.flac
         { cat a.mp3; head -c 500 /dev/zero; } > in/padded.mp3
         cat a.mp3 a.mp3 > in/joined.mp3)");
  EXPECT_TRUE(run("speechprivacy redact in -o out").contains("4 redacted"));
  EXPECT_EQ(audio_of("out/tagged.flac").size(), talks_[0].speech.size());
}

TEST_F(Media, TakesAnAiffFileThatWasWrittenToAPipe) {
  run(R"(sox a.wav -t s16 - | sox -V1 -r 16000 -t s16 - -t aiff - | cat > in.aiff
         speechprivacy redact in.aiff -o out.wav)");
  EXPECT_EQ(audio_of("out.wav").size(), talks_[0].speech.size());
}

TEST_F(Media, RefusesTruncatedFilesAndWritesNothing) {
  for (const auto& [recipe, name] :
       {std::pair{"$V -i a.wav $H264", "index-last.mp4"},
        {"$V -i a.wav $H264 -movflags faststart", "index-first.mp4"},
        {"$V -i a.wav $H264", "in.mkv"},
        {"$V -i a.wav $H264", "in.avi"},
        {"$V -i a.wav $H264", "in.ts"},
        {"-i a.wav", "in.wav"},
        {"-i a.wav -rf64 always", "large.wav"},
        {"$V -i a.wav $H264 -movflags frag_keyframe+empty_moov", "fragments.mp4"},
        {"-i a.wav", "in.flac"},
        {"-i a.wav", "in.mp3"},
        {"-i a.wav", "in.ogg"}}) {
    make(recipe, name);
    std::filesystem::resize_file(path(name), contents(name).size() * 2 / 3 / 2 * 2 + 1);
    expect_failure(std::string("speechprivacy redact ") + name + " -o out/", "truncated");
  }
  EXPECT_EQ(run("ls -A out"), "");
}

TEST_F(Media, RefusesCutsThatNoDecoderNotices) {
  for (const std::string name : {"in.aiff", "in.au", "in.flv", "in.asf"}) {
    make("-i a.wav -t 2 -ar 44100", name);
    run("speechprivacy redact " + name + " -fo whole.wav");
    // ASF is cut between two of its packets, after the 50 bytes that lead them.
    const std::size_t bytes =
        name == "in.asf" ? contents(name).find("\x36\x26\xB2\x75") + 50 + 2 * 3200UL : 10000;
    std::filesystem::resize_file(path(name), bytes);
    expect_failure("speechprivacy redact " + name + " -fo out.wav", "truncated");
  }
}

TEST_F(Media, NeverCopiesATrackThatItCannotDecode) {
  make("$V -i a.wav $H264 -c:a pcm_s16le", "in.mkv");
  run("LC_ALL=C sed -i 's|A_PCM/INT/LIT|A_UNHEARD/OFF|' in.mkv");
  expect_failure("speechprivacy redact in.mkv -o out.mkv", "cannot decode audio track 1");
  for (const std::string name : {"in.flac", "in.ac3"}) {
    make("-i a.wav", name);
    run("dd if=/dev/zero of=" + name + " bs=1 seek=30000 count=20 conv=notrunc status=none");
    expect_failure("speechprivacy redact " + name + " -o out.mkv", "damaged");
  }
  make("-i a.wav -af 'pan=hexadecagonal|c0=c0'", "wide.wav");
  expect_failure("speechprivacy redact wide.wav -o out.mkv", "the limit is 8");
  EXPECT_FALSE(exists("out.mkv"));
}

}  // namespace
}  // namespace speechprivacy::test
