#include "speechprivacy/privacy_filter.h"

#include <utility>

#include "speechprivacy/iva/iva.h"
#include "speechprivacy/privacy_path.h"

namespace speechprivacy {

static_assert(PrivacyFilter::kNominalLatencyMs == Analyser::kLatencyHops * kNominalHopMs);

const char* alteration_note(Mode mode) {
  switch (mode) {
    case Mode::kMask:
      return "Audio altered by speechprivacy: speech removed, synthetic murmur added";
    case Mode::kMute:
      return "Audio altered by speechprivacy: speech removed by muting";
    case Mode::kAnonymise:
      return "Audio altered by speechprivacy: voices replaced, words kept";
    default:
      return "Audio altered by speechprivacy: speech removed";
  }
}

PrivacyFilter::PrivacyFilter(const AudioFormat& format, const PrivacySettings& settings,
                             std::uint64_t seed, HopObserver observer)
    : HopProcessor(format, hop_samples_at(format.rate_hz), Analyser::kLatencyHops),
      path_(std::make_unique<PrivacyPath>(format, make_iva(format), seed)),
      observer_(std::move(observer)) {
  set_settings(settings);
}

PrivacyFilter::~PrivacyFilter() = default;

void PrivacyFilter::set_settings(const PrivacySettings& settings) { path_->apply(settings); }

void PrivacyFilter::process_hop(const Hop& hop) {
  if (const HopReport report = path_->process(hop); report.samples > 0 && observer_) {
    observer_(report);
  }
}

}  // namespace speechprivacy
