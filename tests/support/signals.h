#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

// Real speech from Debian's packages, synthetic scenes to put it in, and measures of the result.
namespace speechprivacy::test {

using Signal = std::vector<float>;

inline constexpr int kRate = 16000;
inline constexpr float kSpeechRms = 0.03F;

inline std::size_t samples_in(double seconds, int rate_hz = kRate) {
  return static_cast<std::size_t>(seconds * rate_hz);
}

// Interleaved, as the file has it.
Signal read_sound(const std::string& path, int* rate_hz = nullptr);
// A 16-bit WAV file at `kRate`.
void write_sound(const std::string& path, const Signal& sound, int channels = 1);
std::string librivox_path(int index);

// One of `kUtterances`, at `kSpeechRms`: a man from LibriVox, or a woman from Asterisk's prompts.
inline constexpr int kUtterances = 6;
Signal utterance(int index, int rate_hz = kRate);

// Noise that falls off above 300 Hz, like traffic or ventilation.
Signal ambience(std::size_t samples, float rms, unsigned seed = 1);
Signal siren(std::size_t samples, float rms, int rate_hz = kRate);

Signal at_rms(Signal signal, float rms);
float rms_of(std::span<const float> signal);
Signal padded(const Signal& signal, std::size_t before, std::size_t after);
Signal operator+(Signal a, const Signal& b);
Signal operator*(float gain, Signal signal);
Signal slice(const Signal& signal, std::size_t first, std::size_t end);
Signal joined(Signal first, const Signal& second);
Signal interleaved(const std::vector<Signal>& channels);
Signal channel_of(const Signal& signal, int channel, int channels);

// An utterance with 1.5 s before it and 1 s after, over ambience.
struct Scene {
  Signal speech;
  Signal background;

  Signal mixture() const { return speech + background; }
};
Scene scene(int utterance_index, double snr_db, int rate_hz = kRate);

// The amplitude at which `source` is still in `output`.
double share_through(const Signal& source, const Signal& output);

// The magnitude of ESTOI, since speech-shaped holes score below zero.
double leak(const Signal& speech, const Signal& output, int rate_hz = kRate);

// Expects the limits of docs/evaluation.md on the leak and on every half second.
void expect_hidden(const Signal& speech, const Signal& output, int rate_hz = kRate);

}  // namespace speechprivacy::test
