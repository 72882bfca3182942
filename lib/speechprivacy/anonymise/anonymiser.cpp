#include "speechprivacy/anonymise/anonymiser.h"

#include <algorithm>

namespace speechprivacy {
namespace {

// Over fewer hops, the mean that is taken for a constant offset would follow a low voice.
constexpr std::size_t kHistoryHops = 8;

}  // namespace

Anonymiser::Anonymiser(const AudioFormat& format, VoiceMethod method, std::uint64_t seed)
    : HopProcessor(format, hop_samples_at(format.rate_hz), kLatencyHops, Activity::kSpeech),
      stft_(format.rate_hz),
      random_(seed),
      input_(format.channels, stft_.hop_samples(), kHistoryHops),
      downmix_(format.channels, stft_),
      voice_(method, stft_.bins(), random_),
      resynthesis_(format.channels, stft_, input_, 1),
      speech_(stft_.bins()),
      changed_(stft_.bins()) {}

void Anonymiser::process_hop(const Hop& hop) {
  input_.push(hop.input);
  if (std::max(input_.hop(0).activity, input_.hop(1).activity) == Activity::kNoSpeech) {
    voice_.rest();
    resynthesis_.pass(hop.output);
    return;
  }
  downmix_.analyse(input_, speech_);
  std::ranges::fill(changed_, Bin{});
  voice_.add_to(changed_, speech_);
  resynthesis_.replace(changed_, 0, hop.output);
}

}  // namespace speechprivacy
