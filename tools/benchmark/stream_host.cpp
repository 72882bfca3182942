// Feeds S16 audio to copies of a launch line, as a VMS would: 20 ms at a time, each in turn, on one
// thread. It prints the CPU seconds until the first output of the first copy and of the last, those
// of the run after that, and those of ending the last.

#include <gst/check/gstharness.h>
#include <hwy/targets.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <ctime>
#include <iostream>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr int kPacketsPerSecond = 50;

struct Job {
  std::string line;
  std::string audio_path;
  int rate_hz = 16000;
  int channels = 1;
  std::size_t streams = 1;
  double seconds = 60;
};

double cpu_s() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

class Stream {
 public:
  // The audio repeats, and each stream begins elsewhere in it.
  Stream(const Job& job, std::span<char> audio, std::size_t first_packet)
      : harness_(gst_harness_new_parse(job.line.c_str())),
        audio_(audio),
        packet_bytes_(sizeof(gint16) * job.channels * job.rate_hz / kPacketsPerSecond),
        first_packet_(first_packet) {
    if (audio.size() < packet_bytes_) {
      throw std::invalid_argument("the audio is shorter than one buffer");
    }
    gst_harness_set_drop_buffers(harness_, TRUE);
    gst_harness_set_src_caps(
        harness_, gst_caps_new_simple("audio/x-raw", "format", G_TYPE_STRING, "S16LE", "layout",
                                      G_TYPE_STRING, "interleaved", "rate", G_TYPE_INT, job.rate_hz,
                                      "channels", G_TYPE_INT, job.channels, "channel-mask",
                                      GST_TYPE_BITMASK, guint64{0}, nullptr));
  }

  bool has_output() const { return gst_harness_buffers_received(harness_) > 0; }

  void push() {
    const std::size_t packet = (first_packet_ + pushed_) % (audio_.size() / packet_bytes_);
    GstBuffer* buffer = gst_buffer_new_memdup(&audio_[packet * packet_bytes_], packet_bytes_);
    GST_BUFFER_PTS(buffer) = pushed_++ * GST_SECOND / kPacketsPerSecond;
    if (const GstFlowReturn flow = gst_harness_push(harness_, buffer); flow != GST_FLOW_OK) {
      throw std::runtime_error(std::string("a buffer was refused: ") + gst_flow_get_name(flow));
    }
  }

  void end() { gst_harness_push_event(harness_, gst_event_new_eos()); }

 private:
  // Left to the process's exit.
  GstHarness* harness_;
  std::span<char> audio_;
  std::size_t packet_bytes_;
  std::size_t first_packet_;
  std::size_t pushed_ = 0;
};

void run(const Job& job) {
  constexpr std::size_t kPacketsApart = 37;
  g_autofree gchar* bytes = nullptr;
  gsize size = 0;
  if (!g_file_get_contents(job.audio_path.c_str(), &bytes, &size, nullptr)) {
    throw std::runtime_error("cannot read " + job.audio_path);
  }
  std::vector<Stream> streams;
  std::vector<double> start_s;
  while (streams.size() < job.streams) {
    const double began_s = cpu_s();
    Stream& stream =
        streams.emplace_back(job, std::span(bytes, size), kPacketsApart * streams.size());
    while (!stream.has_output()) {
      stream.push();
    }
    start_s.push_back(cpu_s() - began_s);
  }
  const double began_s = cpu_s();
  for (auto left = std::lround(job.seconds * kPacketsPerSecond); left > 0; --left) {
    for (Stream& stream : streams) {
      stream.push();
    }
  }
  const double ran_s = cpu_s();
  streams.back().end();
  std::cout << start_s.front() << ' ' << start_s.back() << ' ' << ran_s - began_s << ' '
            << cpu_s() - ran_s << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  Job job;
  bool avx2 = false;
  CLI::App app("Times a launch line on interleaved streams");
  app.add_option("line", job.line)->required();
  app.add_option("audio", job.audio_path, "Raw S16")->required();
  app.add_option("--rate", job.rate_hz)->check(CLI::PositiveNumber);
  app.add_option("--channels", job.channels)->check(CLI::PositiveNumber);
  app.add_option("--streams", job.streams)->check(CLI::PositiveNumber);
  app.add_option("--seconds", job.seconds, "Of each stream");
  app.add_flag("--avx2", avx2, "Use no better instruction set");
  CLI11_PARSE(app, argc, argv);
  if (avx2) {
    hwy::DisableTargets(HWY_AVX2 - 1);
  }
  gst_init(nullptr, nullptr);
  run(job);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
