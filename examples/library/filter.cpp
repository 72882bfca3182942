// Takes the words out of raw 16 kHz mono floats, from standard input to standard output.

#include <speechprivacy/privacy_filter.h>

#include <cstdio>
#include <span>
#include <vector>

int main() {
  speechprivacy::PrivacyFilter filter({.rate_hz = 16000, .channels = 1});
  // Any size would do for `process`, but `drain` needs this much room.
  std::vector<float> input(filter.latency_samples());
  std::vector<float> output(input.size());
  while (const std::size_t count = std::fread(input.data(), sizeof(float), input.size(), stdin)) {
    const std::size_t ready = filter.process(std::span(input).first(count), output);
    std::fwrite(output.data(), sizeof(float), ready, stdout);
  }
  std::fwrite(output.data(), sizeof(float), filter.drain(output), stdout);
  return std::fflush(stdout) != 0 || std::ferror(stdout) != 0 || std::ferror(stdin) != 0 ? 1 : 0;
}
