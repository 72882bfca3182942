#include "support/signals.h"

#include <gtest/gtest.h>
#include <soxr.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <random>
#include <sndfile.hh>
#include <stdexcept>

#include "speechprivacy/score/scores.h"
#include "speechprivacy/stream/sums.h"

namespace speechprivacy::test {
namespace {

Signal resampled(const Signal& signal, int from_hz, int to_hz) {
  Signal result(signal.size() * to_hz / from_hz);
  soxr_oneshot(from_hz, to_hz, 1, signal.data(), signal.size(), nullptr, result.data(),
               result.size(), nullptr, nullptr, nullptr, nullptr);
  return result;
}

// The LibriVox recordings have an offset and rumble, which are background and rightly kept.
Signal without_rumble(Signal signal, int rate_hz) {
  const float rate = 2 * std::numbers::pi_v<float> * 40 / static_cast<float>(rate_hz);
  for (int pass = 0; pass < 3; ++pass) {
    float low = signal[0];
    for (float& value : signal) {
      low += rate * (value - low);
      value -= low;
    }
  }
  return signal;
}

}  // namespace

Signal read_sound(const std::string& path, int* rate_hz) {
  SndfileHandle file(path);
  if (file.error() != 0) {
    throw std::runtime_error("cannot read " + path + ": " + file.strError());
  }
  Signal samples(file.frames() * file.channels());
  file.read(samples.data(), std::ssize(samples));
  if (rate_hz != nullptr) {
    *rate_hz = file.samplerate();
  }
  return samples;
}

void write_sound(const std::string& path, const Signal& sound, int channels) {
  SndfileHandle(path, SFM_WRITE, SF_FORMAT_WAV | SF_FORMAT_PCM_16, channels, kRate)
      .write(sound.data(), std::ssize(sound));
}

std::string librivox_path(int index) {
  constexpr std::array kNumbers{"0880", "0930", "0890", "0920", "0870"};
  return std::string(
             "/usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-") +
         kNumbers.at(index) + ".wav";
}

Signal utterance(int index, int rate_hz) {
  const std::string path = index == kUtterances - 1
                               ? "/usr/share/asterisk/sounds/en_US_f_Allison/vm-intro.wav"
                               : librivox_path(index);
  int recorded_hz = 0;
  const Signal recording = read_sound(path, &recorded_hz);
  return at_rms(resampled(without_rumble(recording, recorded_hz), recorded_hz, rate_hz),
                kSpeechRms);
}

Signal ambience(std::size_t samples, float rms, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> white(-1, 1);
  Signal noise(samples);
  float state = 0;
  std::ranges::generate(noise, [&] { return state = 0.9F * state + white(random); });
  return at_rms(noise, rms);
}

Signal siren(std::size_t samples, float rms, int rate_hz) {
  Signal sound(samples);
  double phase = 0;
  for (std::size_t i = 0; i < samples; ++i) {
    const double pitch_hz = 1000 + 300 * std::sin(3.0 * static_cast<double>(i) / rate_hz);
    phase += 2 * std::numbers::pi * pitch_hz / rate_hz;
    sound[i] = static_cast<float>(std::sin(phase) + 0.3 * std::sin(2 * phase));
  }
  return at_rms(sound, rms);
}

float rms_of(std::span<const float> signal) {
  return static_cast<float>(
      std::sqrt(dot<double>(signal, signal) / static_cast<double>(signal.size())));
}

Signal at_rms(Signal signal, float rms) {
  const float gain = rms / rms_of(signal);
  return gain * std::move(signal);
}

Signal padded(const Signal& signal, std::size_t before, std::size_t after) {
  return joined(joined(Signal(before), signal), Signal(after));
}

Signal operator+(Signal a, const Signal& b) {
  a.resize(std::max(a.size(), b.size()));
  std::ranges::transform(b, a, a.begin(), std::plus());
  return a;
}

Signal operator*(float gain, Signal signal) {
  for (float& value : signal) {
    value *= gain;
  }
  return signal;
}

Signal slice(const Signal& signal, std::size_t first, std::size_t end) {
  if (first > end || end > signal.size()) {
    throw std::out_of_range("the signal is shorter than the test expects");
  }
  return {signal.data() + first, signal.data() + end};
}

Signal joined(Signal first, const Signal& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Signal interleaved(const std::vector<Signal>& channels) {
  Signal result;
  for (std::size_t i = 0; i < channels[0].size(); ++i) {
    for (const Signal& channel : channels) {
      result.push_back(channel.at(i));
    }
  }
  return result;
}

Signal channel_of(const Signal& signal, int channel, int channels) {
  Signal result;
  for (std::size_t i = channel; i < signal.size(); i += channels) {
    result.push_back(signal[i]);
  }
  return result;
}

Scene scene(int utterance_index, double snr_db, int rate_hz) {
  const Signal speech =
      padded(utterance(utterance_index, rate_hz), samples_in(1.5, rate_hz), rate_hz);
  const auto rms = static_cast<float>(kSpeechRms * std::pow(10, -snr_db / 20));
  return {speech, ambience(speech.size(), rms, utterance_index + 1)};
}

double share_through(const Signal& source, const Signal& output) {
  return dot<double>(source, slice(output, 0, source.size())) / dot<double>(source, source);
}

double leak(const Signal& speech, const Signal& output, int rate_hz) {
  return std::abs(intelligibility(speech, output, rate_hz).estoi);
}

void expect_hidden(const Signal& speech, const Signal& output, int rate_hz) {
  ASSERT_EQ(output.size(), speech.size());
  EXPECT_LE(leak(speech, output, rate_hz), 0.10);
  const std::size_t half_second = rate_hz / 2;
  const float spoken_rms = rms_of(speech) / 2;
  for (std::size_t first = 0; first + half_second <= speech.size(); first += half_second / 2) {
    const Signal part = slice(speech, first, first + half_second);
    if (rms_of(part) > spoken_rms) {
      EXPECT_LT(share_through(part, slice(output, first, first + half_second)), 0.5)
          << "at sample " << first;
    }
  }
}

}  // namespace speechprivacy::test
