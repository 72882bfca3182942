#include "serve/support/rig.h"

#include <cmath>

namespace speechprivacy::test {
namespace {

std::vector<std::string> lines_after(const std::string& text, const std::string& start) {
  std::vector<std::string> rests;
  for (std::size_t at = text.find(start); at != std::string::npos; at = text.find(start, at)) {
    at += start.size();
    if (const std::size_t end = text.find('\n', at); end != std::string::npos) {
      rests.push_back(text.substr(at, end - at));
    }
  }
  return rests;
}

}  // namespace

void Rig::TearDown() {
  if (server_) {
    server_->signal(SIGTERM);
    EXPECT_EQ(server_->wait(), 0);
    const std::string log = server_->output();
    EXPECT_FALSE(log.contains("CRITICAL") || log.contains("WARNING") || log.contains("Sanitizer"));
    std::fputs(HasFailure() ? log.c_str() : "", stdout);
  }
}

ScriptedCamera& Rig::add_camera(const std::string& name, CameraScript script,
                                const std::string& settings) {
  cameras_[name] = std::make_unique<ScriptedCamera>(std::move(script));
  add_stream(name, camera(name).url(), settings);
  return camera(name);
}

void Rig::add_stream(const std::string& name, const std::string& url, const std::string& settings) {
  tables_[name] = "[[camera]]\nname = '" + name + "'\nurl = '" + url + "'\n" + settings;
}

void Rig::write(const std::string& name, const std::string& text) const {
  std::ofstream(path(name), std::ios::binary) << text;
}

void Rig::write_config() const {
  // On a busy machine, the watchdog should fire only where a test asks for it.
  std::string text = "[defaults]\ntimeout = 60\n[server]\nport = 0\n" + server_settings_ + "\n";
  for (const auto& entry : tables_) {
    text += entry.second + "\n";
  }
  write("cameras.toml", text);
}

void Rig::start(const std::string& arguments) {
  write_config();
  server_ = std::make_unique<Process>(
      "speechprivacy serve " +
      (arguments.empty() ? "--config " + path("cameras.toml") : arguments));
  const auto told = [&](const char* what) { return lines_after(server_->output(), what); };
  eventually([&] { return !told("listening: ").empty() || !server_->is_running(); });
  if (told("listening: ").empty()) {
    throw std::runtime_error("the server did not start: " + server_->output());
  }
  rtsp_url_ = told("listening: ").at(0);
  http_url_ = told("status: ").at(0);
}

std::string Rig::reload() {
  const auto answers = [&] { return lines_after(server_->output(), "reload: "); };
  const std::size_t before = answers().size();
  write_config();
  server_->signal(SIGHUP);
  return eventually([&] { return answers().size() > before; }) ? answers().back() : "";
}

std::string Rig::url(const std::string& name, const std::string& login) const {
  return (rtsp_url_ + "/" + name)
      .insert(rtsp_url_.find("//") + 2, login.empty() ? "" : login + "@");
}

Probe& Rig::watch(const std::string& name, const Probe::Options& options) {
  EXPECT_TRUE(logs(" " + name + ": connected to"));
  return *(probes_[name] = std::make_unique<Probe>(url(name), options));
}

std::string Rig::get(const std::string& path, const std::string& options) const {
  return attempt("curl -sS --noproxy '*' -w '%{http_code}' " + options + " " + http_url_ + path)
      .text;
}

double Rig::metric(const std::string& name, const std::string& camera) const {
  const auto values = lines_after(
      get("metrics"), "speechprivacy_" + name + "{camera=\"" + camera + R"(",stream="main"} )");
  return values.empty() ? NAN : std::stod(values[0]);
}

testing::AssertionResult Rig::logs(const std::string& text) const {
  return testing::AssertionResult(eventually([&] { return server_->output().contains(text); }))
         << "the log lacks: " << text;
}

std::unique_ptr<Process> Rig::record_by_ffmpeg(const std::string& url, const std::string& file,
                                               const std::string& transport) const {
  return std::make_unique<Process>("ffmpeg -v error -nostdin -y -rtsp_transport " + transport +
                                   " -i " + url + " -c copy -progress - " + path(file));
}

std::unique_ptr<Process> Rig::record_by_gstreamer(const std::string& url, const std::string& file,
                                                  const std::string& transport) const {
  return std::make_unique<Process>(
      "gst-launch-1.0 -e rtspsrc name=s location=" + url + " protocols=" + transport +
      " s. ! application/x-rtp,media=video ! rtph264depay ! h264parse !"
      " progressreport update-freq=1 ! queue ! m.video_0"
      " s. ! application/x-rtp,media=audio ! parsebin ! queue ! m.audio_0"
      " matroskamux name=m ! filesink location=" +
      path(file));
}

std::vector<double> Rig::beep_offsets_in(const std::string& file) const {
  const std::string found = run("command ffmpeg -nostdin -nostats -copyts -i " + file +
                                " -vf blackdetect=d=0.1,metadata=print:key=lavfi.black_start"
                                " -af silencedetect=n=0.15:d=1 -f null -");
  // The filters print six digits, which after half an hour is to the nearest 10 ms.
  std::vector<double> offsets;
  const auto beeps = lines_after(found, "silence_end: ");
  for (const std::string& black : lines_after(found, "lavfi.black_start=")) {
    double nearest = INFINITY;
    for (std::size_t index = 0; index + 1 < beeps.size(); ++index) {
      const double offset = std::stod(beeps[index]) - std::stod(black);
      nearest = std::abs(offset) < std::abs(nearest) ? offset : nearest;
    }
    if (std::abs(nearest) < kLoopS / 2) {
      offsets.push_back(nearest);
    }
  }
  return offsets;
}

void Rig::expect_scene_without_speech(const Signal& heard) {
  EXPECT_LT(speech_through(heard), 0.5);
  EXPECT_GE(beeps_in(heard), 1);
}

int free_port() { return ScriptedCamera({}).port(); }

std::unique_ptr<Process> start_mediamtx(const std::string& file, int port,
                                        const std::string& paths) {
  std::ofstream(file) << "rtspAddress: 127.0.0.1:" << port << "\nrtspTransports: [tcp]\n"
                      << "rtmp: no\nhls: no\nwebrtc: no\nsrt: no\n"
                      << paths;
  auto server = std::make_unique<Process>("mediamtx " + file);
  eventually([&] { return server->output().contains("[RTSP]") || !server->is_running(); });
  if (!server->is_running()) {
    throw std::runtime_error("MediaMTX did not start: " + server->output());
  }
  return server;
}

}  // namespace speechprivacy::test
