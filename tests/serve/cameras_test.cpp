// `serve` against what real cameras send, and what they do wrong.

#include <algorithm>
#include <cmath>
#include <utility>

#include "serve/support/rig.h"

namespace speechprivacy::test {
namespace {

using Cameras = Rig;
using Outages = Rig;

// Long enough for a whole sentence and a beep, wherever in the loop it starts.
constexpr double kWholeLoopS = kLoopS + 1;

Clip silent_track(const std::string& sdp) { return {.sdp = sdp, .packets = {}}; }

// Packets that only a keyframe starts with, in the mock's H.264.
bool starts_keyframe(const std::string& payload) {
  const int type = payload.at(0) & 0x1F;
  return type == 24 || type == 7 || type == 5 || (type == 28 && (payload.at(1) & 0x9F) == 0x85);
}

void expect_untouched(const std::vector<std::string>& payloads, const Clip& clip) {
  std::vector<std::string> sent;
  sent.reserve(clip.packets.size());
  for (const Clip::Packet& packet : clip.packets) {
    sent.emplace_back(packet.payload.begin(), packet.payload.end());
  }
  const auto runs_on_from = [&](std::size_t at) {
    return std::ranges::all_of(payloads,
                               [&](const auto& each) { return each == sent[at++ % sent.size()]; });
  };
  std::size_t first = 0;
  while (first < sent.size() && !runs_on_from(first)) {
    ++first;
  }
  EXPECT_FALSE(payloads.empty());
  EXPECT_LT(first, sent.size());
}

TEST_F(Cameras, EveryCodecWorks) {
  struct Case {
    const Clip& video;
    CameraTrack audio;
    std::string served;
    std::string settings{};
  };
  const std::string aac16 = "MPEG4-GENERIC/16000";
  const Clip& g726_big = audio_clip("g726 -b:a 32k", 8000);
  const std::map<std::string, Case> cases{
      {"pcma", {h264(), pcma(), "PCMA/8000"}},
      {"pcmu", {h265(), audio_clip("pcm_mulaw", 8000), "PCMU/8000", "transport = 'udp'"}},
      {"g722", {mjpeg(), audio_clip("g722", 16000), aac16}},
      {"g726", {h264(), audio_clip("g726le -b:a 32k", 8000), aac16}},
      {"g726-aal2", {h264(), g726_big, aac16}},
      {"g726-misnamed",
       {h264(),
        CameraTrack(g726_big).announced_as("m=audio 0 RTP/AVP 97\r\na=rtpmap:97 G726-32/8000\r\n"),
        aac16, "g726_order = 'big'"}},
      {"l16-stereo", {h264(), audio_clip("pcm_s16be -ac 2", 16000), aac16 + "/2"}},
      {"mp2", {h264(), audio_clip("mp2", 48000), "MPEG4-GENERIC/32000"}},
      {"aac8", {h264(), audio_clip("aac", 8000), aac16}},
      {"aac64", {h264(), audio_clip("aac", 64000), "MPEG4-GENERIC/48000"}},
      {"latm", {h264(), audio_clip("aac -rtpflags latm", 16000), aac16}},
      {"opus", {h264(), audio_clip("libopus", 48000), "MPEG4-GENERIC/48000"}},
      {"to-opus", {h264(), pcma(), "OPUS/48000/2", "audio_codec = 'opus'"}},
      {"to-pcmu", {h264(), aac(), "PCMU/8000", "audio_codec = 'pcmu'"}}};
  for (const auto& [name, each] : cases) {
    add_camera(name, {{each.video, each.audio}}, each.settings);
  }
  start();
  for (const auto& entry : cases) {
    watch(entry.first);
  }
  const Probe unprocessed(camera("pcma").url());
  for (const auto& [name, each] : cases) {
    SCOPED_TRACE(name);
    const Probe& probe = *probes_.at(name);
    ASSERT_TRUE(probe.await_more(0));
    ASSERT_TRUE(eventually([&] { return probe.seen().audio_s > kWholeLoopS; }));
    EXPECT_TRUE(eventually([&] { return beeps_in(probe.sound()) > 0; }));
    EXPECT_EQ(probe.seen().audio, each.served);
    EXPECT_EQ(probe.seen().steps_back, 0);
    expect_scene_without_speech(probe.sound());
    if (!each.settings.contains("udp")) {
      expect_untouched(probe.video_payloads(), each.video);
    }
  }
  // The measure does find speech where it is.
  ASSERT_TRUE(eventually([&] { return unprocessed.seen().audio_s > kLoopS; }));
  EXPECT_GT(speech_through(unprocessed.sound()), 0.9);
}

TEST_F(Cameras, RealViewersDecodeEveryPictureAndHearTheBeepWithIt) {
  add_camera("g711", {{h264(), pcma()}});
  add_camera("aac", {.tracks = {h264(), aac()}, .sends_reports = false});
  add_camera("h265", {{h265(), pcma()}}, "audio_codec = 'opus'");
  add_camera("mjpeg", {{pcma(), mjpeg()}});
  start();
  ASSERT_TRUE(eventually([&] { return get("health") == "ok\n200"; }));
  // The viewers then join between keyframes.
  ASSERT_TRUE(watch("g711").await_more(0.3));
  std::map<std::string, std::unique_ptr<Process>> viewers;
  for (const std::string name : {"g711", "aac", "h265", "mjpeg"}) {
    viewers[name + ".mkv"] =
        record_by_ffmpeg(url(name), name + ".mkv", name == "g711" ? "udp" : "tcp");
  }
  viewers["gst-g711.mkv"] = record_by_gstreamer(url("g711"), "gst-g711.mkv");
  viewers["gst-aac.mkv"] = record_by_gstreamer(url("aac"), "gst-aac.mkv", "udp");
  ASSERT_TRUE(
      eventually([&] { return metric("viewers", "g711") == 3 && metric("viewers", "aac") == 2; }));
  ASSERT_TRUE(
      eventually([&] { return metric("viewers", "h265") + metric("viewers", "mjpeg") == 2; }));
  ASSERT_TRUE(probes_.at("g711")->await_more(3 * kLoopS));
  for (const auto& entry : viewers) {
    entry.second->signal(SIGINT);
  }
  for (const auto& [file, viewer] : viewers) {
    SCOPED_TRACE(file);
    viewer->wait();
    EXPECT_EQ(run("ffmpeg -i " + file + " -an -vf setpts=N/TB -fps_mode passthrough -f null -"),
              "");
    expect_scene_without_speech(audio_of(file));
    // Without compensation every beep would be 200 ms late. The soak run holds the tight limit.
    const std::vector<double> offsets = beep_offsets_in(file);
    EXPECT_TRUE(std::ranges::any_of(offsets, [](double each) { return std::abs(each) < 0.12; }))
        << testing::PrintToString(offsets);
  }
  EXPECT_EQ(camera("g711").connections, 1);
}

TEST_F(Cameras, OddTracksAreServedOrNamed) {
  static const Clip metadata =
      silent_track("m=application 0 RTP/AVP 107\r\na=rtpmap:107 vnd.onvif.metadata/90000\r\n");
  static const Clip talk_back = silent_track("m=audio 0 RTP/AVP 0\r\na=sendonly\r\n");
  const CameraTrack microphone(pcma());
  add_camera("video-only", {{h264()}});
  add_camera("audio-only", {{pcma()}});
  add_camera("no-video", {{h264(), pcma()}}, "video = false");
  add_camera("no-audio", {{h264(), pcma()}}, "audio = false");
  add_camera("two", {{h264(), pcma(), aac()}});
  add_camera("second", {{h264(), pcma(), aac()}}, "audio_track = 2");
  add_camera("onvif", {{talk_back, metadata, pcma(), h264()}});
  add_camera("transport-stream",
             {{microphone.announced_as("m=video 0 RTP/AVP 33\r\na=rtpmap:33 MP2T/90000\r\n", 33),
               pcma()}});
  add_camera(
      "unknown",
      {{h264(), microphone.announced_as("m=audio 0 RTP/AVP 97\r\na=rtpmap:97 AMR/8000\r\n", 97)}});
  add_camera("no-config",
             {{h264(), CameraTrack(aac()).announced_as(
                           "m=audio 0 RTP/AVP 97\r\na=rtpmap:97 MPEG4-GENERIC/16000\r\n")}});
  add_camera("smuggler", {.tracks = {h264(), pcma()}, .smuggles = true});
  add_camera("one-channel", {.tracks = {pcma(), h264()}, .shares_channels = true});
  add_camera("udp-only", {.tracks = {h264(), pcma()}, .only_udp = true, .bad_network = true});
  start();
  struct Expected {
    std::string tracks;
    unsigned set_up;
    std::string note;
  };
  const std::map<std::string, Expected> cases{
      {"video-only", {"H264/90000 ", 0b1, "track 1 (video H264/90000) is forwarded"}},
      {"audio-only", {" PCMA/8000", 0b1, "track 1 (audio PCMA/8000) is processed"}},
      {"no-video", {" PCMA/8000", 0b10, "track 1 (video H264/90000) is dropped"}},
      {"no-audio", {"H264/90000 ", 0b1, "track 2 (audio PCMA/8000) is dropped"}},
      {"two", {"H264/90000 PCMA/8000", 0b11, "track 3 (audio MPEG4-GENERIC/16000) is dropped"}},
      {"second", {"H264/90000 MPEG4-GENERIC/16000", 0b101, "track 2 (audio PCMA/8000) is dropped"}},
      {"onvif",
       {"H264/90000 PCMA/8000", 0b1100, "track 1 (audio PCMU/8000) is dropped: it is talk-back"}},
      {"transport-stream", {" PCMA/8000", 0b10, "track 1 (video MP2T/90000) is dropped"}},
      {"unknown", {"H264/90000 ", 0b1, "track 2 (audio AMR/8000) is dropped: there is no decoder"}},
      {"no-config",
       {"H264/90000 ", 0b1,
        "track 2 (audio MPEG4-GENERIC/16000) is dropped: the camera does not give AAC's config"}},
      {"smuggler", {"H264/90000 PCMA/8000", 0b11, "packets of another payload type"}},
      {"udp-only", {"H264/90000 PCMA/8000", 0b11, "connected"}}};
  for (const auto& entry : cases) {
    watch(entry.first);
  }
  EXPECT_TRUE(logs("would send audio on the video's channel"));
  ASSERT_TRUE(probes_.at("udp-only")->await_more(2.5));
  for (const auto& [name, expected] : cases) {
    SCOPED_TRACE(name);
    const Probe& probe = *probes_.at(name);
    ASSERT_TRUE(probe.await_more(0.1)) << probe.seen().end;
    EXPECT_EQ(probe.seen().video + " " + probe.seen().audio, expected.tracks);
    EXPECT_EQ(camera(name).tracks_set_up, expected.set_up);
    EXPECT_TRUE(logs(name + ": " + expected.note));
    EXPECT_LT(speech_through(probe.sound()), 0.5);
    EXPECT_FALSE(probe.has_got(kStowaway));
    EXPECT_EQ(probe.seen().steps_back, 0);
  }
  expect_untouched(probes_.at("smuggler")->video_payloads(), h264());
  EXPECT_GT(metric("lost_packets_total", "udp-only"), 0);
}

TEST_F(Cameras, VideoFlowsWhateverGoesWrongWithTheAudio) {
  // Cameras play until the fixture is gone.
  static Clip damaged = aac();
  for (Clip::Packet& packet : damaged.packets) {
    std::fill(packet.payload.begin() + 4, packet.payload.end(), 0x5A);
  }
  add_camera("never", {{h264(), CameraTrack(pcma()).stopping_after(-1)}});
  add_camera("stops", {{h264(), CameraTrack(pcma()).stopping_after(0.5)}});
  add_camera("other-type", {{h264(), CameraTrack(aac()).announced_as(aac().sdp, 98)}});
  add_camera("aac-as-g711", {{h264(), CameraTrack(aac()).announced_as(pcma().sdp, 8)}});
  add_camera("damaged", {{h264(), damaged}});
  add_camera("g726-32", {{h264(), audio_clip("g726le -b:a 32k", 8000)}}, "g726_order = 'big'");
  add_camera("g726-40", {{h264(), audio_clip("g726le -b:a 40k", 8000)}}, "g726_order = 'big'");
  add_camera("other-law",
             {{h264(), CameraTrack(audio_clip("pcm_mulaw", 8000)).announced_as(pcma().sdp, 8)}});
  add_camera("g722-as-g711",
             {{h264(),
               CameraTrack(audio_clip("g722", 16000)).announced_as("m=audio 0 RTP/AVP 0\r\n", 0)}});
  start();
  const std::map<std::string, std::string> faults{{"g722-as-g711", "sounds like G.722"},
                                                  {"never", "the camera sends no audio"},
                                                  {"stops", "the camera sends no audio"},
                                                  {"other-type", "another payload type"},
                                                  {"aac-as-g711", "do not fit the announced codec"},
                                                  {"damaged", "cannot be decoded"},
                                                  {"g726-32", "g726_order"},
                                                  {"g726-40", "g726_order"},
                                                  {"other-law", "sounds like PCMU"}};
  for (const auto& entry : faults) {
    watch(entry.first);
  }
  ASSERT_TRUE(probes_.at("never")->await_more(2));
  for (const auto& [name, fault] : faults) {
    SCOPED_TRACE(name);
    const Probe& probe = *probes_.at(name);
    ASSERT_TRUE(probe.await_more(0.2));
    EXPECT_TRUE(eventually([&, &name = name, &fault = fault] {
      const std::string health = get("health");
      const std::size_t line = health.find(name + ": ");
      return line != std::string::npos && health.find(fault, line) < health.find('\n', line);
    })) << get("health");
    EXPECT_TRUE(logs(name + ": no usable audio comes"));
    EXPECT_EQ(camera(name).connections, 1);
    expect_untouched(probe.video_payloads(), h264());
    EXPECT_LT(speech_through(probe.sound()), 0.5);
    // Until its bit order shows, G.726 is muted only for speech.
    EXPECT_TRUE(name == "g726-32" || beeps_in(probe.sound()) == 0);
  }
  for (const Clip::Packet& packet : aac().packets) {
    const std::string middle(packet.payload.begin() + 20, packet.payload.begin() + 36);
    EXPECT_FALSE(probes_.at("aac-as-g711")->has_got(middle));
  }
}

TEST_F(Outages, ViewersStayAndNoCameraWaitsOnAnother) {
  const CameraScript usual{{h264(), pcma()}};
  const Clip& larger =
      video_clip("libx264 -preset ultrafast -g 24 -flags +global_header", "320x240");
  const std::map<std::string, CameraScript> returns{
      {"dies", {.tracks = usual.tracks, .start_s = 1}},
      {"other-audio", {{h264(), aac()}}},
      {"no-audio", {{h264()}}},
      {"other-size", {{larger, pcma()}}},
      {"other-video", {{h265(), pcma()}}}};
  for (const auto& entry : returns) {
    add_camera(entry.first, usual);
  }
  add_camera("freezes", usual, "timeout = 2");
  add_camera("video-stops", {{CameraTrack(h264()).stopping_after(1), pcma()}}, "timeout = 1");
  add_camera("steady", usual);
  add_camera("stuck", usual).freeze(true);
  server_settings_ = "audit_log = 'audit.jsonl'";
  start();
  const Probe stuck(url("stuck"));
  for (const auto& entry : tables_) {
    ASSERT_TRUE(entry.first == "stuck" || watch(entry.first).await_more(0.1)) << entry.first;
  }
  const auto recorder = record_by_ffmpeg(url("dies"), "dies.mkv");
  ASSERT_TRUE(eventually([&] { return metric("viewers", "dies") == 2; }));

  camera("freezes").freeze(true);
  for (const auto& entry : returns) {
    camera(entry.first).power_off();
  }
  EXPECT_TRUE(logs("freezes: not connected: no usable video for 2 s"));
  EXPECT_TRUE(logs("dies: not connected: cannot connect to 127.0.0.1"));
  EXPECT_EQ(metric("connected", "dies"), 0);
  camera("freezes").freeze(false);
  for (const auto& [name, script] : returns) {
    camera(name).power_on(script);
  }

  ASSERT_TRUE(probes_.at("dies")->await_more(kWholeLoopS));
  for (const char* name : {"dies", "freezes", "other-audio", "no-audio", "other-size", "steady"}) {
    SCOPED_TRACE(name);
    const Probe& probe = *probes_.at(name);
    EXPECT_TRUE(probe.await_more(0.1)) << probe.seen().end;
    EXPECT_EQ(probe.seen().steps_back + probe.seen().lost_packets, 0);
    EXPECT_LT(speech_through(probe.sound()), 0.5);
  }
  EXPECT_TRUE(eventually([&] { return beeps_in(probes_.at("other-audio")->sound()) > 0; }));
  // The new size is only in the camera's description, which the viewer has not seen.
  const auto is_parameter_set = [](const std::string& each) { return (each[0] & 0x1F) == 7; };
  EXPECT_TRUE(std::ranges::any_of(probes_.at("other-size")->video_payloads(), is_parameter_set));

  EXPECT_TRUE(eventually([&] { return !probes_.at("other-video")->seen().end.empty(); }));
  ASSERT_TRUE(watch("other-video").await_more(0.1));
  EXPECT_EQ(probes_.at("other-video")->seen().video, "H265/90000");
  EXPECT_TRUE(logs("video-stops: not connected: no usable video"));
  EXPECT_TRUE(eventually([&] { return !stuck.seen().end.empty(); }));
  EXPECT_EQ(camera("steady").connections, 1);
  EXPECT_EQ(metric("reconnects_total", "dies"), 1);

  ASSERT_TRUE(recorder->is_running()) << recorder->output();
  recorder->signal(SIGINT);
  recorder->wait();
  expect_scene_without_speech(audio_of("dies.mkv"));
  EXPECT_EQ(run(R"sh(grep '^{"time":"20.*T.*Z","stream":"dies"' audit.jsonl | cut -d '"' -f 12)sh"),
            "settings\nconnected\noutage\nconnected\n");
}

TEST_F(Outages, ANewViewerStartsOnAKeyframeAndAStalledOneHarmsNobody) {
  // It has one keyframe in a loop, and fills a socket's buffer within seconds.
  const Clip& sparse = video_clip("libx264 -preset ultrafast -g 96 -b:v 8M", "640x480");
  add_camera("lobby", {.tracks = {sparse, pcma()}, .start_s = 3});
  start();
  Probe& first = watch("lobby");
  ASSERT_TRUE(first.await_more(0.5));
  first.stalled = true;
  const Probe second(url("lobby"));
  ASSERT_TRUE(second.await_more(2));
  first.stalled = false;
  ASSERT_TRUE(first.await_more(2));
  // This one can only be served from what was kept.
  camera("lobby").freeze(true);
  const Probe third(url("lobby"));
  ASSERT_TRUE(eventually([&] { return third.seen().pictures > 0; }));
  for (const Probe* probe : {&std::as_const(first), &second, &third}) {
    EXPECT_TRUE(starts_keyframe(probe->video_payloads().at(0)));
    expect_untouched(probe->video_payloads(), sparse);
  }
  EXPECT_EQ(camera("lobby").connections, 1);
}

}  // namespace
}  // namespace speechprivacy::test
