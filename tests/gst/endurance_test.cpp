// More than a day of audio through each element, as fast as it goes.

#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>

#include "base/speech_meta.h"
#include "gst/random_properties.h"

namespace speechprivacy::test {
namespace {

// At 48 kHz, a count of samples passes 32 bits in the last of them.
constexpr int kHours = 25;
constexpr int kLoopS = 20;
constexpr int kBuffersPerSecond = 10;

// What came out for one turn of the loop: the first channel, and the share that is marked as
// speech.
struct Turn {
  Signal sound;
  double marked = 0;
};

struct Trial {
  const char* name;
  std::string description;
  // Judges a turn, and returns the figure that tells most about it.
  std::function<double(const Scene&, const Turn&, int rate_hz)> judge;
  int rate_hz = kRate;
  int channels = 1;
};

std::ostream& operator<<(std::ostream& stream, const Trial& trial) {
  return stream << trial.description;
}

double words_are_gone(const Scene& talk, const Turn& turn, int rate_hz) {
  expect_hidden(talk.speech, turn.sound, rate_hz);
  return leak(talk.speech, turn.sound, rate_hz);
}

double only_words_are_gone(const Scene& talk, const Turn& turn, int rate_hz) {
  EXPECT_GT(share_through(talk.background, turn.sound), 0.3);
  return words_are_gone(talk, turn, rate_hz);
}

double only_the_voice_is_gone(const Scene& talk, const Turn& turn, int rate_hz) {
  EXPECT_GT(leak(talk.speech, turn.sound, rate_hz), 0.3);
  EXPECT_LT(std::abs(share_through(talk.speech, turn.sound)), 0.2);
  return std::abs(share_through(talk.speech, turn.sound));
}

double speech_is_marked(const Scene& talk, const Turn& turn, int /*rate_hz*/) {
  EXPECT_TRUE(turn.sound == talk.mixture());
  EXPECT_NEAR(turn.marked, 0.65, 0.1);
  return turn.marked;
}

double both_branches_are_added(const Scene& talk, const Turn& turn, int /*rate_hz*/) {
  EXPECT_TRUE(turn.sound == 2.0F * talk.mixture());
  return share_through(talk.mixture(), turn.sound);
}

Scene loop_of_two_talkers(int rate_hz) {
  Signal speech = joined(scene(4, 10, rate_hz).speech, scene(5, 10, rate_hz).speech);
  speech.resize(samples_in(kLoopS, rate_hz));
  return {speech, ambience(speech.size(), kSpeechRms / 3)};
}

// With the mapped blocks, which hold the large allocations.
double heap_kb() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1000;
}

// Puts each buffer where its timestamp says, so that one that has drifted fails the judges.
Turn turn_from(const Harness& harness, GstClockTime start, const Trial& trial) {
  Turn turn{Signal(samples_in(kLoopS, trial.rate_hz))};
  for (GstBuffer* buffer : harness.buffers()) {
    const gst::Mapping mapping(buffer, GST_MAP_READ);
    const auto* values = reinterpret_cast<const float*>(mapping.bytes().data());
    const std::size_t samples = mapping.bytes().size() / sizeof(float) / trial.channels;
    const std::int64_t first = std::llround(
        static_cast<double>(GST_CLOCK_DIFF(start, GST_BUFFER_PTS(buffer))) * trial.rate_hz / 1e9);
    const auto mark = gst::read_speech_meta(buffer);
    for (std::size_t i = 0; i < samples; ++i) {
      if (const std::size_t place = first + i; place < turn.sound.size()) {
        turn.sound[place] = values[i * trial.channels];
        turn.marked +=
            mark && mark->activity == Activity::kSpeech ? 1.0 / kLoopS / trial.rate_hz : 0;
      }
    }
  }
  return turn;
}

class Endurance : public testing::TestWithParam<Trial> {};

TEST_P(Endurance, ADayChangesNeitherMemoryNorPrivacy) {
  const Trial& trial = GetParam();
  const Scene talk = loop_of_two_talkers(trial.rate_hz);
  const Signal input = trial.channels == 1
                           ? talk.mixture()
                           : interleaved({talk.mixture(), talk.background + -0.5F * talk.speech});
  Harness harness(trial.description, raw_caps("F32LE", trial.rate_hz, trial.channels));
  GstClockTime time = 0;
  std::size_t bytes_in = 0;
  std::size_t bytes_out = 0;
  const auto push_loop = [&] {
    const std::size_t values = input.size() / kLoopS / kBuffersPerSecond;
    for (std::size_t first = 0; first < input.size(); first += values) {
      ASSERT_EQ(harness.push(make_buffer(std::span(input).subspan(first, values), time)),
                GST_FLOW_OK);
      time += GST_SECOND / kBuffersPerSecond;
      bytes_in += values * sizeof(float);
    }
  };
  const auto forget = [&] {
    bytes_out += harness.output_bytes();
    harness.forget();
  };

  std::vector<double> figures;
  std::vector<double> heaps_kb;
  figures.reserve(kHours);
  heaps_kb.reserve(kHours);
  for (int hour = 1; hour <= kHours && !HasFailure(); ++hour) {
    SCOPED_TRACE(testing::Message() << "hour " << hour);
    const GstClockTime judged = (3600ULL * hour - 2 * kLoopS) * GST_SECOND;
    while (time < judged && !HasFailure()) {
      push_loop();
      forget();
    }
    // The second turn pushes the end of the first out.
    push_loop();
    push_loop();
    figures.push_back(trial.judge(talk, turn_from(harness, judged, trial), trial.rate_hz));
    forget();
    heaps_kb.push_back(heap_kb());
  }
  harness.finish();
  EXPECT_EQ(bytes_out + harness.output_bytes(), bytes_in);
  // One byte for each buffer would come to 860 kB.
  const double growth_kb = std::ranges::max(heaps_kb) - heaps_kb.front();
  EXPECT_LT(growth_kb, 100);
  std::printf("%s: %.3f in the first hour, %.3f in the last, at most %.3f; the heap grew %.0f kB\n",
              trial.name, figures.front(), figures.back(), std::ranges::max(figures), growth_kb);
}

INSTANTIATE_TEST_SUITE_P(
    Elements, Endurance,
    testing::Values(Trial{"SpeechPrivacy", "speechprivacy seed=1", only_words_are_gone, 48000},
                    Trial{"Vad", "vad", speech_is_marked},
                    Trial{"IcaSep", icasep_pad("background"), only_words_are_gone, kRate, 2},
                    Trial{"RevMask", "revmask seed=1", words_are_gone},
                    Trial{"VoiceAnon", "voiceanon seed=1", only_the_voice_is_gone},
                    Trial{"Mixer", kMixerAlone, both_branches_are_added, 48000}),
    [](const auto& trial) { return trial.param.name; });

}  // namespace
}  // namespace speechprivacy::test
