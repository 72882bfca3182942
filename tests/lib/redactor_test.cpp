#include "speechprivacy/redact/redactor.h"

#include <gtest/gtest.h>

#include <random>

#include "support/processing.h"

namespace speechprivacy::test {
namespace {

Signal redacted(Redactor& redactor, const Signal& input, std::size_t largest_block = 500) {
  std::mt19937 random(1);
  Signal output;
  const auto append = [&](const Redactor::Block& block) {
    output.insert(output.end(), block.redacted.begin(), block.redacted.end());
  };
  for (std::span<const float> rest = input; !rest.empty();) {
    const auto block = rest.first(std::min<std::size_t>(rest.size(), random() % largest_block));
    append(redactor.process(block));
    rest = rest.subspan(block.size());
  }
  append(redactor.finish());
  return output;
}

// Two utterances with a pause of 0.6 s between them, on top of their own silent edges.
Scene conversation() {
  const Signal speech = joined(padded(utterance(0), samples_in(2), samples_in(0.6)),
                               padded(utterance(1), 0, samples_in(2)));
  return {speech, ambience(speech.size(), 0.003F)};
}

TEST(Redactor, TouchesAllThatTheLiveFilterDoesAndBridgesPauses) {
  const Signal input = conversation().mixture();
  Redactor redactor({kRate, 1}, {.mode = Mode::kMute}, 1);
  const Signal output = redacted(redactor, input);
  const Signal live = filtered(input, {.mode = Mode::kMute});
  ASSERT_EQ(output.size(), input.size());
  for (std::size_t i = 0; i < input.size(); ++i) {
    ASSERT_TRUE(live[i] == input[i] || output[i] == 0) << i;
  }
  EXPECT_GT(rms_of(slice(live, samples_in(3), samples_in(8))), 0);
  EXPECT_EQ(rms_of(slice(output, samples_in(2), samples_in(8))), 0);
  EXPECT_EQ(redactor.speech().size(), 1);
  EXPECT_TRUE(slice(output, samples_in(0.5), kRate) == slice(input, samples_in(0.5), kRate));
}

TEST(Redactor, HidesSpeechWhateverTheBlockSizes) {
  const Scene talk = conversation();
  Redactor in_small_blocks({kRate, 1}, {}, 1);
  Redactor in_large_blocks({kRate, 1}, {}, 1);
  const Signal output = redacted(in_small_blocks, talk.mixture());
  expect_hidden(talk.speech, output);
  EXPECT_TRUE(redacted(in_large_blocks, talk.mixture(), 100000) == output);
}

TEST(Redactor, MarksOverruleTheDetectorToTheSample) {
  const Signal input = conversation().mixture();
  Redactor redactor({kRate, 1}, {.mode = Mode::kMute}, 1);
  redactor.silence({12000, 16000});
  redactor.spare({40000, 50000});
  const Signal output = redacted(redactor, input);
  EXPECT_EQ(rms_of(slice(output, 12000, 16000)), 0);
  EXPECT_TRUE(slice(output, 40160, 49840) == slice(input, 40160, 49840));
  EXPECT_EQ(rms_of(slice(output, 36000, 40000)), 0);
  EXPECT_EQ(rms_of(slice(output, 50000, 54000)), 0);
}

}  // namespace
}  // namespace speechprivacy::test
