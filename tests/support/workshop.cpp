#include "support/workshop.h"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace speechprivacy::test {

Workshop::Result Workshop::attempt(const std::string& command) const {
  const Scratch log;
  std::ofstream(log / "script") << "export PATH=\"$TOOLS_DIR:$PATH\" LADSPA_PATH=\"$TOOLS_DIR\"\n"
                                << "ffmpeg() { command ffmpeg -v error -nostdin -y \"$@\"; }\n"
                                << "cd " << path("") << "\n"
                                << command << "\n";
  const int status = std::system(
      ("timeout 60 bash -e -o pipefail " + log / "script" + " >" + log / "text" + " 2>&1").c_str());
  std::ostringstream text;
  text << std::ifstream(log / "text").rdbuf();
  return {WEXITSTATUS(status), text.str()};
}

std::string Workshop::run(const std::string& command) const {
  const Result result = attempt(command);
  EXPECT_EQ(result.status, 0) << command << "\n" << result.text;
  return result.text;
}

void Workshop::expect_failure(const std::string& command, const std::string& cause) const {
  const Result result = attempt(command);
  EXPECT_TRUE(result.status == 1 || result.status == 2) << command << " gave " << result.status;
  EXPECT_TRUE(result.text.contains(cause)) << command << "\n" << result.text;
  EXPECT_FALSE(result.text.contains("Sanitizer")) << result.text;
}

void Workshop::save(const std::string& name, const Signal& sound, int channels) const {
  write_sound(path(name), sound, channels);
}

Signal Workshop::audio_of(const std::string& name, int track) const {
  run("ffmpeg -copyts -i " + name + " -map 0:a:" + std::to_string(track) +
      " -af aresample=16000:async=1:min_hard_comp=0.003:first_pts=0 -ac 1 -f f32le decoded.raw");
  const std::string bytes = contents("decoded.raw");
  Signal sound(bytes.size() / sizeof(float));
  bytes.copy(reinterpret_cast<char*>(sound.data()), sound.size() * sizeof(float));
  return sound;
}

std::string Workshop::probe(const std::string& name, const std::string& options) const {
  return run("ffprobe -v error -of csv=p=0 " + options + " " + name);
}

bool Workshop::exists(const std::string& name) const { return std::filesystem::exists(path(name)); }

std::string Workshop::contents(const std::string& name) const {
  std::ostringstream bytes;
  bytes << std::ifstream(path(name), std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace speechprivacy::test
