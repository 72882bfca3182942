// The examples that record a camera, against a mock one on loopback.

#include <algorithm>
#include <sstream>

#include "support/workshop.h"

namespace speechprivacy::test {
namespace {

// Shell functions. `camera AUDIO` starts one that plays the clip once.
constexpr const char* kTools = R"sh(
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
camera() {
  rm -f port
  mock_camera "${port:-0}" "( filesrc location=clip.mkv ! matroskademux name=d d.video_0 ! queue !
    rtph264pay name=pay0 pt=96 config-interval=-1 ${1:+d.audio_0 ! queue ! $1} )" >port &
  camera_pid=$!
  until [[ -s port ]]; do sleep 0.05; done
  port=$(<port) url=rtsp://127.0.0.1:$port/stream
}
await_end() { until grep -qs "has ended" log; do sleep 0.05; done; }
await_files() { until [[ $(ls out 2>/dev/null | wc -l) -ge $1 ]]; do sleep 0.05; done; }
)sh";

class CameraExample : public Workshop {
 protected:
  static constexpr std::size_t kPictures = 55;

  CameraExample() {
    save("talk.wav", talk_.mixture());
    run("ffmpeg -f lavfi -i testsrc=size=160x120:rate=10:duration=5.5 -i talk.wav -c:v libx264 "
        "-pix_fmt yuv420p -g 10 -bf 0 -sc_threshold 0 -c:a pcm_alaw -ar 8000 clip.mkv");
    clip_ = pictures_in("clip.mkv");
  }

  // A hash of each, in order. Times are replaced, since a jitter buffer that resynchronises can
  // give two pictures the same one.
  std::vector<std::string> pictures_in(const std::string& files) const {
    std::istringstream hashes(
        run("for file in " + files +
            "; do ffmpeg -i $file -map 0:v -fps_mode passthrough -vf setpts=N/TB "
            "-f framemd5 - | sed -n 's/^0,.* //p'; done"));
    return {std::istream_iterator<std::string>(hashes), {}};
  }

  void expect_whole_clip_recorded(const std::string& audio) const {
    run(kTools + ("camera '" + audio + "'") +
        "\nvms-ingest $url out 1 >index 2>log & await_end; kill $!; wait $!");
    const std::vector<std::string> recorded = pictures_in("out/*.mkv");
    EXPECT_TRUE(recorded == clip_)
        << recorded.size() << " pictures, the first wrong one "
        << std::ranges::mismatch(recorded, clip_).in1 - recorded.begin() << "\n"
        << contents("index") << contents("log");
  }

  // The scene is loud only where someone talks.
  void expect_scene_without_speech(const Signal& recorded) const {
    ASSERT_GT(recorded.size(), samples_in(5));
    EXPECT_NEAR(rms_of(slice(recorded, kRate, samples_in(5))) / rms_of(talk_.background), 1, 0.5);
  }

  const Scene talk_ = scene(0, 20);
  std::vector<std::string> clip_;
};

TEST_F(CameraExample, TheLaunchLineKeepsEveryPictureAndNoSpeech) {
  run(kTools + std::string("camera 'rtppcmapay name=pay1'; camera.sh $url out.mkv"));
  ASSERT_EQ(clip_.size(), kPictures);
  EXPECT_EQ(pictures_in("out.mkv"), clip_);
  expect_scene_without_speech(audio_of("out.mkv"));
}

TEST_F(CameraExample, TheLaunchLineRecordsACameraWithoutAudio) {
  EXPECT_TRUE(run(kTools + std::string("camera ''; camera.sh $url out.mkv")).contains("No audio"));
  EXPECT_EQ(pictures_in("out.mkv"), clip_);
}

TEST_F(CameraExample, IngestLosesNothingAcrossSplitsAndKeepsTheCamerasClock) {
  expect_whole_clip_recorded("rtppcmapay name=pay1");
  run("for file in out/*.mkv; do ffmpeg -i $file -f s16le -; done | "
      "ffmpeg -f s16le -ar 16000 -i - joined.wav");
  expect_scene_without_speech(audio_of("joined.wav"));
  // The first RTCP reports have come by the fifth second.
  std::istringstream times(run("cut -f 2,3 index | grep -v -e - | tail -1"));
  double by_video = 0;
  double by_audio = 0;
  ASSERT_TRUE(times >> by_video >> by_audio) << contents("index");
  EXPECT_NEAR(by_video, static_cast<double>(std::time(nullptr)), 60);
  EXPECT_NEAR(by_audio, by_video, 0.1);
}

TEST_F(CameraExample, IngestKeepsTheVideoWhenAudioStops) {
  expect_whole_clip_recorded("identity eos-after=10 ! rtppcmapay name=pay1");
}

TEST_F(CameraExample, IngestKeepsTheVideoWhenAudioCannotBeDecoded) {
  // GStreamer has no decoder for BroadVoice, which has 2000 bytes a second.
  expect_whole_clip_recorded(
      "alawdec ! audioresample ! audioconvert ! audio/x-raw,format=U8,rate=2000 ! "
      "capssetter caps=audio/x-bv,mode=16 join=false replace=true ! rtpbvpay name=pay1");
  EXPECT_TRUE(contents("log").contains("missing a plug-in")) << contents("log");
}

TEST_F(CameraExample, IngestClosesItsFileWhenTheCameraDiesAndGoesOnWhenItIsBack) {
  run(kTools + std::string(R"(camera ''
      vms-ingest $url out 2 >index 2>log & ingest=$!
      await_files 1; sleep 3; { kill -KILL $camera_pid; wait $camera_pid; } 2>/dev/null || true
      await_end; files=$(ls out | wc -l)
      camera ''; await_files $((files + 1)); kill $ingest; wait $ingest)"));
  const std::vector<std::string> recorded = pictures_in("out/*.mkv");
  ASSERT_FALSE(recorded.empty());
  const auto restart = std::find(recorded.begin() + 1, recorded.end(), clip_[0]);
  ASSERT_NE(restart, recorded.end());
  EXPECT_GE(restart - recorded.begin(), 25);
  EXPECT_TRUE(std::equal(recorded.begin(), restart, clip_.begin()));
}

}  // namespace
}  // namespace speechprivacy::test
