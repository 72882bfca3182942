// `serve` and `check` as an installer uses them: logins, TLS, reloads, health.

#include "serve/support/rig.h"

namespace speechprivacy::test {
namespace {

using Operation = Rig;

constexpr const char* kPassword = R"(s3cr:e/t@#?%"\ ü&)";

TEST_F(Operation, PasswordsMayHoldAnythingAndAppearNowhere) {
  const CameraScript locked{.tracks = {h264(), pcma()}, .password = kPassword};
  const std::string login = "user = 'admin'\npassword = '" + std::string(kPassword) + "'";
  write("secret", kPassword + std::string("\r\n"));
  add_camera("key", locked, login);
  add_camera("file", locked, "user = 'admin'\npassword_file = 'secret'");
  const std::string address = add_camera("url", locked).url();
  add_stream("url", "rtsp://admin:" + (kPassword + ("@" + address.substr(7))) + "?password=s3cr");
  add_camera("wrong", locked, "user = 'admin'\npassword = 's3cr'");
  add_camera("none", locked);
  CameraScript forgetful = locked;
  forgetful.session_timeout_s = 1;
  add_camera("forgetful", forgetful, login);
  server_settings_ = "audit_log = 'audit.jsonl'";
  start();
  for (const char* name : {"key", "file", "url", "forgetful"}) {
    EXPECT_TRUE(watch(name).await_more(0.1)) << name;
  }
  EXPECT_TRUE(logs("refused the user or password; next try in 5 min"));
  EXPECT_TRUE(logs("wants a login"));
  // Its nonce changes with every request, so this takes longer than many ordinary retries.
  EXPECT_TRUE(eventually([&] { return camera("forgetful").keep_alives >= 3; }));
  EXPECT_EQ(camera("wrong").refused_logins, 1);
  EXPECT_EQ(camera("wrong").connections, 1);

  const std::string told = server_->output() + contents("audit.jsonl") + get("metrics") +
                           get("status.json") + get("health") + get("");
  EXPECT_TRUE(told.contains(R"("name":"wrong","connected":false)"));
  EXPECT_FALSE(told.contains("s3cr")) << told;
}

TEST_F(Operation, AccountsSeeOnlyTheirCamerasAndOnlyOverTls) {
  run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=test "
      "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem");
  const std::string sub_url = add_camera("lobby", {{h264(), pcma()}}).url();
  tables_["lobby"] += "sub_url = '" + sub_url + "'";
  add_camera("vault", {{h264(), pcma()}});
  server_settings_ = "tls_certificate = 'certificate.pem'\ntls_key = 'key.pem'";
  tables_["~all"] = "[[viewer]]\nuser = 'recorder'\npassword = '" + std::string(kPassword) + "'";
  tables_["~guard"] = "[[viewer]]\nuser = 'guard'\npassword = 'torch'\ncameras = ['lobby']";
  start();
  ASSERT_TRUE(rtsp_url_.starts_with("rtsps://") && http_url_.starts_with("https://"));
  const Probe::Options trusting{.ca_file = path("certificate.pem")};
  const auto refusal = [&](const std::string& address, const Probe::Options& options) {
    const Probe probe(address, options);
    return probe.await_more(0) ? "served" : probe.seen().end;
  };
  EXPECT_TRUE(refusal(url("lobby"), trusting).contains("wants a login"));
  EXPECT_TRUE(refusal(url("lobby", "guard:wrong"), trusting).contains("refused the user"));
  EXPECT_TRUE(refusal(url("vault", "guard:torch"), trusting).contains("404"));
  EXPECT_TRUE(refusal(url("lobby/../vault", "guard:torch"), trusting).contains("404"));
  EXPECT_TRUE(refusal(url("lobby", "guard:torch"), {}).contains("is not trusted"));
  EXPECT_NE(refusal(url("lobby", "guard:torch").erase(4, 1), {}), "served");
  const Probe guard(url("lobby/sub", "guard:torch"), trusting);
  const Probe recorder(url("vault", "recorder:" + std::string(kPassword)), trusting);
  ASSERT_TRUE(guard.await_more(0.2) && recorder.await_more(0.2));
  run("ffmpeg -i " + url("lobby", "guard:torch") + " -frames:v 3 -f null -");
  const Process gstreamer("gst-launch-1.0 -v rtspsrc tls-validation-flags=0 location=" +
                          url("lobby", "guard:torch") + " ! fakesink silent=false");
  EXPECT_TRUE(eventually([&] { return gstreamer.output().contains("chain"); }));

  const std::string tls = "--cacert " + path("certificate.pem");
  for (const char* page : {"", "status.json", "metrics", "health"}) {
    EXPECT_EQ(get(page, tls), "401") << page;
    EXPECT_EQ(get(page, tls + " --digest -u guard:wrong"), "401") << page;
    EXPECT_EQ(get(page, tls + " --basic -u guard:wrong"), "401") << page;
  }
  EXPECT_EQ(get("healthz", tls), "ok\n200");
  const std::string seen = get("status.json", tls + " --digest -u guard:torch") +
                           get("metrics", tls + " --basic -u guard:torch");
  EXPECT_TRUE(seen.contains(R"("name":"lobby/sub")") && seen.contains(R"(stream="sub")")) << seen;
  EXPECT_FALSE(seen.contains("vault"));

  tables_["~guard"] = "[[viewer]]\nuser = 'guard'\npassword = 'torch'\ncameras = ['vault']";
  EXPECT_EQ(reload(), "done");
  EXPECT_TRUE(eventually([&] { return !guard.seen().end.empty(); }));
  EXPECT_TRUE(recorder.await_more(0.2));
}

TEST_F(Operation, AReloadTouchesOnlyWhatHasChanged) {
  for (const char* name : {"same", "changed", "removed"}) {
    add_camera(name, {{h264(), pcma()}});
  }
  server_settings_ = "audit_log = 'audit.jsonl'";
  start();
  for (const auto& entry : tables_) {
    ASSERT_TRUE(watch(entry.first).await_more(0.1));
  }
  tables_["same"] += "mdoe = 'mute'";
  EXPECT_TRUE(reload().contains("the old configuration stays: " + path("cameras.toml") + ":"));
  add_stream("same", camera("same").url());
  server_settings_ += "\nhttp = false";
  EXPECT_TRUE(reload().contains("need a restart"));
  server_settings_ = "audit_log = 'audit.jsonl'";

  tables_["changed"] += "mode = 'mute'\ngate = 'always'";
  tables_.erase("removed");
  add_camera("Küche", {{h264(), pcma()}});
  EXPECT_EQ(reload(), "done");
  EXPECT_TRUE(Probe(url("K%C3%BCche")).await_more(0.1));
  EXPECT_TRUE(eventually([&] { return !probes_.at("removed")->seen().end.empty(); }));
  const Probe& changed = *probes_.at("changed");
  ASSERT_TRUE(changed.await_more(2));
  EXPECT_TRUE(eventually([&] {
    const Signal sound = changed.sound();
    // A-law has no zero, and its smallest value is 8 of 32768.
    return rms_of(slice(sound, sound.size() - kRate, sound.size())) < 3e-4;
  }));
  EXPECT_TRUE(probes_.at("same")->await_more(0.1));
  EXPECT_EQ(camera("same").connections, 1);
  EXPECT_EQ(camera("changed").connections, 2);
  EXPECT_EQ(run(R"(grep -E '"changed".*"version":"[0-9.]+","weights":"[0-9a-f]{64}"' audit.jsonl |
                   grep -o '"mode":"[a-z]*"')"),
            "\"mode\":\"remove\"\n\"mode\":\"mute\"\n");
}

TEST_F(Operation, AQuickStartIsOnLoopbackAndShowsItsHealth) {
  Clip dead = pcma();
  for (Clip::Packet& packet : dead.packets) {
    std::ranges::fill(packet.payload, 0xD5);
  }
  const ScriptedCamera talking({{h264(), pcma()}});
  const ScriptedCamera silent({{h264(), dead}});
  start("--port 0 " + talking.url() + " " + silent.url());
  EXPECT_TRUE(rtsp_url_.starts_with("rtsp://127.0.0.1:"));
  ASSERT_TRUE(watch("camera1", {.udp = true}).await_more(2.5));
  ASSERT_TRUE(watch("camera2").await_more(0.5));
  EXPECT_GT(metric("speech_ratio", "camera1"), 0.2);
  EXPECT_GT(metric("input_level_dbfs", "camera1"), -45);
  EXPECT_EQ(metric("speech_ratio", "camera2"), 0);
  EXPECT_LT(metric("input_level_dbfs", "camera2"), -90);
  EXPECT_GT(metric("latency_seconds", "camera1"), 0.19);
  EXPECT_EQ(get("health"), "ok\n200");
  EXPECT_TRUE(get("status.json", "-H 'Host: rebound.example'").ends_with("403"));
  EXPECT_TRUE(get("status.json", "-d x").ends_with("405"));
  EXPECT_TRUE(server_->proc("limits").contains("Max core file size        0                    0"));

  const std::string port = rtsp_url_.substr(rtsp_url_.rfind(':') + 1);
  const std::string ask = "exec 3<>/dev/tcp/127.0.0.1/" + port + "; printf ";
  const std::string stream = " /camera1 RTSP/1.0\\r\\nCSeq: 1\\r\\n";
  EXPECT_TRUE(run(ask + "'PLAY" + stream + "\\r\\n' >&3; head -1 <&3").contains("454"));
  EXPECT_TRUE(run(ask + "'ANNOUNCE" + stream + "\\r\\n' >&3; head -1 <&3").contains("405"));
  attempt(ask + "'DESCRIBE" + stream + "Content-Length: 999999999\\r\\n\\r\\n' >&3; cat <&3");
  EXPECT_TRUE(probes_.at("camera1")->await_more(0.1));
  expect_failure("speechprivacy serve --port " + port + " " + talking.url(), "cannot listen");
  expect_failure("speechprivacy serve --address 0.0.0.0 " + talking.url(), "--anonymous");
}

TEST_F(Operation, CarelessClientsHarmNobody) {
  add_camera("lobby", {{h264(), pcma()}});
  tables_["~guard"] = "[[viewer]]\nuser = 'guard'\npassword = 'torch'";
  start();
  const auto socket_of = [](const std::string& address) {
    return "/dev/tcp/127.0.0.1/" +
           std::to_string(std::stoi(address.substr(address.rfind(':') + 1)));
  };
  EXPECT_TRUE(run("exec 3<>" + socket_of(rtsp_url_) +
                  R"(; printf 'DESCRIBE /lobby RTSP/1.0\r\nCSeq: 1\r\n)"
                  R"(Authorization: Digest username= "guard"\r\n\r\n' >&3; head -1 <&3)")
                  .contains("401"));
  // The first of many idle connections is ended, and the last is still answered.
  const std::string connect = "<>" + socket_of(http_url_);
  EXPECT_TRUE(run("exec 3" + connect + "; for _ in $(seq 300); do exec {last}" + connect +
                  "; done\n" +
                  R"(cat <&3; printf 'GET /healthz HTTP/1.0\r\n\r\n' >&$last; cat <&$last)")
                  .contains("200 OK"));
  EXPECT_EQ(get("healthz"), "ok\n200");
}

TEST_F(Operation, WithoutVideoTheAudiosFaultIsStillNamed) {
  add_camera("gate", {{CameraTrack(pcma()).announced_as(pcma().sdp, 98)}},
             "video = false\ntimeout = 1");
  start();
  EXPECT_TRUE(logs("no usable audio for 3 s: PCMA/8000 is dropped: its packets have another"));
}

TEST_F(Operation, CheckReportsEachCameraAndSavesWhatViewersHear) {
  add_camera("lobby", {.tracks = {h264(), aac()}, .password = "right"},
             "user = 'admin'\npassword = 'right'");
  write_config();
  const std::string report = run("speechprivacy check -c cameras.toml --seconds 4 --sample proof");
  for (const char* part : {"login   accepted", "video   H264", "audio   MPEG4-GENERIC/16000",
                           " dBFS, speech ", "sample  proof/lobby.wav"}) {
    EXPECT_TRUE(report.contains(part)) << report;
  }
  const Signal sample = read_sound(path("proof/lobby.wav"));
  EXPECT_GT(sample.size(), kRate);
  EXPECT_GT(rms_of(sample), 1e-4);
  EXPECT_LT(speech_through(sample), 0.5);

  tables_.clear();
  add_camera("locked", {.tracks = {h264()}, .password = "right"}, "user = 'admin'");
  add_camera("off", {{h264()}}).power_off();
  write_config();
  run("speechprivacy check --offline -c cameras.toml");
  EXPECT_EQ(camera("locked").connections, 0);
  const Result result = attempt("speechprivacy check -c cameras.toml 2>/dev/null");
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(result.text.contains("refused the user or password\n")) << result.text;
  EXPECT_TRUE(result.text.contains("FAULT   cannot connect")) << result.text;
}

}  // namespace
}  // namespace speechprivacy::test
