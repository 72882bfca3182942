#pragma once

#include <map>
#include <memory>
#include <string>

#include "serve/support/probe.h"
#include "serve/support/process.h"
#include "serve/support/scripted_camera.h"
#include "support/workshop.h"

namespace speechprivacy::test {

// Scripted cameras and one `speechprivacy serve` on free ports. Since tests wait in real time,
// each puts all its cases side by side.
class Rig : public Workshop {
 protected:
  // Expects the server to stop cleanly, which under the sanitizers includes their verdict.
  void TearDown() override;

  // `settings` are lines for its [[camera]] table.
  ScriptedCamera& add_camera(const std::string& name, CameraScript script,
                             const std::string& settings = "");
  void add_stream(const std::string& name, const std::string& url,
                  const std::string& settings = "");
  ScriptedCamera& camera(const std::string& name) { return *cameras_.at(name); }

  void write(const std::string& name, const std::string& text) const;
  void write_config() const;
  void start(const std::string& arguments = "");
  // Returns what the server says about it.
  std::string reload();

  std::string url(const std::string& name, const std::string& login = "") const;
  // Once the camera is connected. Each name keeps its latest viewer in `probes_`.
  Probe& watch(const std::string& name, const Probe::Options& options = {});
  std::string get(const std::string& path, const std::string& options = "") const;
  // NaN if it is absent.
  double metric(const std::string& name, const std::string& camera) const;
  testing::AssertionResult logs(const std::string& text) const;

  // Viewers that record both tracks to `file` until they get SIGINT.
  std::unique_ptr<Process> record_by_ffmpeg(const std::string& url, const std::string& file,
                                            const std::string& transport = "tcp") const;
  std::unique_ptr<Process> record_by_gstreamer(const std::string& url, const std::string& file,
                                               const std::string& transport = "tcp") const;
  // By how much each beep in a recording comes after its black picture.
  std::vector<double> beep_offsets_in(const std::string& file) const;

  static void expect_scene_without_speech(const Signal& heard);

  // Lines for [server], and tables after it.
  std::string server_settings_;
  std::map<std::string, std::string> tables_;
  std::map<std::string, std::unique_ptr<ScriptedCamera>> cameras_;
  std::unique_ptr<Process> server_;
  std::map<std::string, std::unique_ptr<Probe>> probes_;
  std::string rtsp_url_;
  std::string http_url_;
};

// Free when it is returned, for programs that cannot take port 0.
int free_port();
// A MediaMTX that serves only RTSP over TCP, once it listens. `paths` is YAML.
std::unique_ptr<Process> start_mediamtx(const std::string& file, int port,
                                        const std::string& paths);

}  // namespace speechprivacy::test
