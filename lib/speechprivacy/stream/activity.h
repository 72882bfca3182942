#pragma once

namespace speechprivacy {

// What a detector says of some samples. Where two verdicts meet, the greater holds.
enum class Activity {
  kNoSpeech,
  // No speech was heard, but the detector cannot be relied on, as at the start of a stream.
  kDoubt,
  kSpeech,
};

}  // namespace speechprivacy
