// `speechprivacy redact`: evidence, batches, and care for the user's files.

#include <nlohmann/json.hpp>

#include "support/workshop.h"

namespace speechprivacy::test {
namespace {

class Redact : public Workshop {
 protected:
  void SetUp() override { save("in.wav", scene(0, 20).mixture()); }

  Signal part_of(const std::string& name, double start_s, double end_s) const {
    return slice(read_sound(path(name)), samples_in(start_s), samples_in(end_s));
  }
};

TEST_F(Redact, LeavesSoundWithoutSpeechAndTheLengthAsTheyAre) {
  run("speechprivacy redact in.wav -o out.wav --mode mute");
  EXPECT_EQ(read_sound(path("out.wav")).size(), read_sound(path("in.wav")).size());
  EXPECT_TRUE(part_of("out.wav", 0.4, 1) == part_of("in.wav", 0.4, 1));
  EXPECT_EQ(rms_of(part_of("out.wav", 1.6, 4.4)), 0);
}

TEST_F(Redact, ReportsSpeechSettingsAndHashes) {
  run("speechprivacy redact in.wav -o out.wav --sensitivity 0.7 --report report.json --picture "
      "picture.png");
  const auto report = nlohmann::json::parse(contents("report.json"));
  EXPECT_EQ(report["input"]["sha256"], run("sha256sum in.wav").substr(0, 64));
  EXPECT_EQ(report["output"]["sha256"], run("sha256sum out.wav").substr(0, 64));
  EXPECT_EQ(report["settings"]["sensitivity"], 0.7);
  EXPECT_EQ(report["version"].get<std::string>() + "\n", run("speechprivacy --version"));
  const auto& speech = report["audio_tracks"][0]["speech"];
  ASSERT_EQ(speech.size(), 1);
  EXPECT_NEAR(speech[0]["start"].get<double>(), 1.3, 0.25);
  EXPECT_NEAR(speech[0]["end"].get<double>(), 4.8, 0.25);
  EXPECT_EQ(probe("picture.png", "-show_entries stream=codec_name,width"), "png,1190\n");
}

TEST_F(Redact, PutsEvidenceBesideTheOutputByDefault) {
  run("speechprivacy redact in.wav -o out.wav --report --picture");
  EXPECT_TRUE(exists("out.wav.json") && exists("out.wav.png"));
}

TEST_F(Redact, FollowsAReviewersMarks) {
  run("speechprivacy redact --also 0.5-0.75 --keep 0:02-0:00:03.5 --also ' 0.9 - 1 ' in.wav -o "
      "out.wav");
  EXPECT_EQ(rms_of(part_of("out.wav", 0.5, 0.75)), 0);
  EXPECT_EQ(rms_of(part_of("out.wav", 0.9, 1)), 0);
  EXPECT_TRUE(part_of("out.wav", 2.02, 3.48) == part_of("in.wav", 2.02, 3.48));
  EXPECT_LT(share_through(part_of("in.wav", 3.5, 4.2), part_of("out.wav", 3.5, 4.2)), 0.3);
}

TEST_F(Redact, RefusesOptionsThatMakeNoSense) {
  for (const auto& [options, cause] : {std::pair{"--also 5", "is not a span"},
                                       {"--also 1,5-2", "is not a span"},
                                       {"--keep 3-2", "does not end after"},
                                       {"--also 1-3 --keep 2-4", "overlaps"},
                                       {"--also 1:00-1:05", "after the end"},
                                       {"--mode loud", "remove"},
                                       {"--sensitivity 2", "--sensitivity"},
                                       {"--sensitivity nan", "sensitivity"}}) {
    expect_failure(std::string("speechprivacy redact in.wav -o out.wav ") + options, cause);
  }
  expect_failure("speechprivacy redact in.wav -o out.xyz", ".mp4");
  expect_failure("speechprivacy redact missing.wav -o out.wav", "no such file");
  expect_failure("touch empty.wav; speechprivacy redact empty.wav -o out.wav", "not a recording");
  expect_failure("mkfifo pipe.wav; speechprivacy redact pipe.wav -o out.wav", "not a regular file");
  EXPECT_FALSE(exists("out.wav"));
}

TEST_F(Redact, ReplacesAnOutputOnlyWithForceAndTheInputNever) {
  const std::string original = contents("in.wav");
  run("echo precious > out.wav; ln in.wav hard.wav; ln -s in.wav soft.wav");
  expect_failure("speechprivacy redact in.wav -o out.wav", "--force");
  EXPECT_EQ(contents("out.wav"), "precious\n");
  for (const char* target : {"in.wav", "./hard.wav", "soft.wav", ".", "new.wav --report in.wav"}) {
    expect_failure(std::string("speechprivacy redact in.wav --force -o ") + target,
                   "never replaced");
  }
  run("speechprivacy redact in.wav -o out.wav --force");
  EXPECT_TRUE(contents("out.wav").starts_with("RIFF"));
  EXPECT_TRUE(contents("in.wav") == original);
}

TEST_F(Redact, AFullDiskLeavesNothingAndSparesTheOldOutput) {
  run("mkdir out; echo precious > out/in.wav");
  expect_failure("ulimit -f 50; speechprivacy redact in.wav -o out/in.wav --force",
                 "cannot write the output");
  EXPECT_EQ(run("ls -A out; cat out/in.wav"), "in.wav\nprecious\n");
}

TEST_F(Redact, AKillLeavesNothingThatLooksFinished) {
  run("mkdir out; ffmpeg -stream_loop 400 -i in.wav long.wav\n"
      "speechprivacy redact long.wav -o out/x.wav &\n"
      "until [ -n \"$(find out -type f -size +1k)\" ]; do sleep 0.01; done; kill -KILL $!; wait");
  EXPECT_EQ(run("ls out"), "");
  run("speechprivacy redact in.wav -o out/x.wav");
  EXPECT_EQ(run("ls -A out"), "x.wav\n");
  EXPECT_EQ(read_sound(path("out/x.wav")).size(), read_sound(path("in.wav")).size());
}

TEST_F(Redact, ABatchGoesOnPastDamageAndARerunSkipsWhatIsFinished) {
  run("mkdir -p site/door; cp in.wav site/a.WAV; head -c 9000 in.wav > site/cut.wav; touch "
      "site/notes.txt\n"
      "for kind in flac mp3 ogg ts mkv m4a aac; do ffmpeg -i in.wav site/door/b.$kind; done");
  const std::string command = "speechprivacy redact site -o site/out --report";
  expect_failure(command, "8 redacted, 0 skipped as already finished, 1 failed");
  EXPECT_TRUE(exists("site/out/door/b.flac.json"));
  EXPECT_FALSE(exists("site/out/cut.wav"));
  const std::string first = contents("site/out/a.WAV");

  const std::string said = run("cp in.wav site/cut.wav; " + command);
  EXPECT_TRUE(said.contains("1 redacted, 8 skipped")) << said;
  EXPECT_TRUE(said.contains("notes.txt: left out")) << said;
  EXPECT_TRUE(contents("site/out/a.WAV") == first);
  // Neither another treatment's output nor a stranger's file counts as finished.
  expect_failure(command + " --mode mute", "0 skipped as already finished, 9 failed");
  expect_failure("cp in.wav site/out/a.WAV; " + command, "a.WAV exists");
}

TEST_F(Redact, AnotherRecordingOfTheSameNameIsNotFinished) {
  run("mkdir first second; cp in.wav first; ffmpeg -i in.wav -af volume=0.5 second/in.wav\n"
      "speechprivacy redact first -o out");
  expect_failure("speechprivacy redact second -o out", "in.wav exists");
  expect_failure("speechprivacy redact --report first second -o other", "looks like an input");
}

TEST_F(Redact, RefusesTwoInputsForOneOutput) {
  expect_failure("mkdir other; cp in.wav other; speechprivacy redact in.wav other/in.wav -o out",
                 "written twice");
}

TEST_F(Redact, ShowsProgressOnlyOnATerminal) {
  EXPECT_TRUE(run("script -qec 'speechprivacy redact in.wav -o a.wav' /dev/null </dev/null")
                  .contains("#] 100 %"));
  EXPECT_EQ(run("speechprivacy redact in.wav -o b.wav"), "");
}

TEST_F(Redact, AFileNameIsOnlyAFileName) {
  run(R"(for name in 'concat:in.wav|in.wav' 'pipe:0' '-' '%03d' $'line\nbreak \e[31m' $'\xff caf\xc3\xa9' '$(x) "y"'; do
           cp in.wav "./$name.wav"
           speechprivacy redact --report --picture --output="$name out.wav" -- "$name.wav"
           test -s "./$name out.wav" -a -s "./$name out.wav.json" -a -s "./$name out.wav.png"
         done)");
  EXPECT_FALSE(attempt(R"(speechprivacy redact $'\e[31m.wav' -o out.wav)").text.contains("\033"));
}

TEST_F(Redact, APlaylistOpensNothing) {
  run(R"(ffmpeg -i in.wav part.ts
         printf '#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\npart.ts\n#EXT-X-ENDLIST\n' > list.m3u8
         printf 'ffconcat version 1.0\nfile in.wav\n' > list.mp4
         ffprobe -v error list.m3u8; ffprobe -v error list.mp4)");
  expect_failure("speechprivacy redact list.m3u8 -o out.mp4", "supported format");
  expect_failure("speechprivacy redact list.mp4 -o out.mp4", "supported format");
}

}  // namespace
}  // namespace speechprivacy::test
