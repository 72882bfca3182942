// `serve` with programs that scripts/test-deployment.sh installs: MediaMTX and Chromium.

#include "serve/support/rig.h"

namespace speechprivacy::test {
namespace {

using Neighbours = Rig;

TEST_F(Neighbours, MediaMtxGetsEveryStreamAndGetsItAgainAfterARestart) {
  const int port = free_port();
  const std::string address = "rtsp://127.0.0.1:" + std::to_string(port);
  const std::string settings = R"(authInternalUsers:
  - {user: site, pass: 'p@ss', permissions: [{action: publish}]}
  - {user: any, permissions: [{action: read}]}
paths:
  all_others:
)";
  add_camera("lobby", {{h264(), pcma()}});
  add_camera("gate", {{h265(), aac()}});
  tables_["~"] = "[publish]\nurl = '" + address + "/site'\nuser = 'site'\npassword = 'p@ss'";
  start();
  EXPECT_TRUE(logs("lobby: not published: cannot connect"));
  for (const double seconds : {kLoopS + 1, 0.0}) {
    ASSERT_TRUE(eventually(
        [&] { return metric("publishing", "lobby") + metric("publishing", "gate") == 0; }));
    const auto mediamtx = start_mediamtx(path("mediamtx.yml"), port, settings);
    ASSERT_TRUE(eventually([&] {
      return metric("publishing", "lobby") + metric("publishing", "gate") == 2;
    })) << mediamtx->output();
    const Probe lobby(address + "/site/lobby");
    const Probe gate(address + "/site/gate");
    for (const Probe* probe : {&lobby, &gate}) {
      ASSERT_TRUE(probe->await_more(0.2)) << probe->seen().end << mediamtx->output();
      if (seconds > 0) {
        ASSERT_TRUE(eventually([&] { return probe->seen().audio_s > seconds; }));
        expect_scene_without_speech(probe->sound());
      }
    }
  }
}

TEST_F(Neighbours, MediaMtxCanPullAStream) {
  add_camera("lobby", {{h264(), pcma()}});
  tables_["~"] = "[[viewer]]\nuser = 'mediamtx'\npassword = 'secret'";
  start();
  const int port = free_port();
  const auto mediamtx =
      start_mediamtx(path("mediamtx.yml"), port,
                     "paths:\n  lobby:\n    source: " + url("lobby", "mediamtx:secret") +
                         "\n    sourceOnDemand: yes\n");
  const Probe probe("rtsp://127.0.0.1:" + std::to_string(port) + "/lobby");
  ASSERT_TRUE(probe.await_more(kLoopS + 1)) << mediamtx->output();
  expect_scene_without_speech(probe.sound());
}

TEST_F(Neighbours, ABrowserShowsALiveTimeline) {
  add_camera("lobby", {{h264(), pcma()}});
  add_camera("odd", {{h264(), CameraTrack(pcma()).announced_as(
                                  "m=audio 0 RTP/AVP 97\r\na=rtpmap:97 AMR/8000\r\n")}});
  add_camera("off", {{h264()}}).power_off();
  tables_["~"] = "[[viewer]]\nuser = 'guard'\npassword = 'torch'";
  start();
  ASSERT_TRUE(logs("odd: connected") && logs("lobby: connected") && logs("off: not connected"));
  ASSERT_TRUE(Probe(url("lobby", "guard:torch")).await_more(2.5));
  // Virtual time lets the page ask again and again without waiting.
  const std::string page = run(
      "chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
      "--no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' "
      "--user-data-dir=profile --log-net-log=requests.json --virtual-time-budget=5000 --dump-dom " +
      std::string(http_url_).insert(7, "guard:torch@") + " 2>/dev/null");
  for (const char* part : {"1 of 3 streams are fine", "<h2>lobby</h2>", "PCMA/8000 → PCMA/8000",
                           R"(<path class="level" d="M)", R"(<path class="speech" d="M)",
                           "Not connected: cannot connect", "there is no decoder"}) {
    EXPECT_TRUE(page.contains(part)) << part << "\n" << page;
  }
  EXPECT_GE(std::stoi(run("grep -c 'GET /status.json' requests.json")), 4);
}

}  // namespace
}  // namespace speechprivacy::test
