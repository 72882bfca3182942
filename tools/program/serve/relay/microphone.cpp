#include "serve/relay/microphone.h"

#include <utility>

namespace speechprivacy::serve {
namespace {

// The first sound waits this long, so that its place rests on more than one packet's arrival.
constexpr double kSettlingS = 0.25;
constexpr std::size_t kMostWaiting = 500;
constexpr double kShortestGapS = 0.002;
// Cameras stamp packets sloppily, so small differences are summed, and slowly forgotten.
constexpr double kLargestSlipS = 0.1;
constexpr double kKeptSlip = 0.98;
constexpr double kDistrustS = 0.5;

double duration_of(const AVFrame& frame) {
  return static_cast<double>(frame.nb_samples) / frame.sample_rate;
}

}  // namespace

Microphone::Microphone(const TrackFormat& format, G726Order order, Timeline& timeline)
    : payload_type_(format.payload_type),
      decoder_(format, order),
      second_reading_(format, order),
      timeline_(timeline) {}

bool Microphone::add(const RtpPacket& packet, double arrival_s) {
  // Stays set if the packet is dropped.
  const bool was_missing = std::exchange(sound_is_missing_, true) || packet.lost > 0;
  if (packet.payload_type != payload_type_) {
    throw std::runtime_error("its packets have another payload type than the announced " +
                             std::to_string(payload_type_));
  }
  const double start_s = timeline_.follow_audio(packet.timestamp, arrival_s);
  first_arrival_s_ = first_arrival_s_.value_or(arrival_s);
  const std::size_t first = waiting_.size();
  double end_s = start_s;
  decoder_.decode(packet, [&](const AVFrame& frame) {
    waiting_.push_back(
        {media::AudioFrame(media::allocated(av_frame_clone(&frame))), end_s, was_missing});
    end_s += duration_of(frame);
  });
  if (waiting_.size() == first) {
    sound_is_missing_ = was_missing;
    return false;
  }
  const double step_s = start_s - std::exchange(decoded_until_s_, end_s).value_or(start_s);
  const bool distrusted = arrival_s < distrusted_until_s_;
  if ((!was_missing || distrusted) && has_slipped(step_s, arrival_s)) {
    waiting_[first].after_break = true;
  }
  if (arrival_s < distrusted_until_s_) {
    waiting_.clear();
    throw std::runtime_error("its packets' lengths do not fit the announced codec");
  }
  const SecondReading::Verdict verdict = second_reading_.judge(packet, *waiting_.back().frame);
  if (verdict == SecondReading::Verdict::kMisread) {
    waiting_.clear();
    throw std::runtime_error(second_reading_.advice());
  }
  waiting_.back().muted = verdict == SecondReading::Verdict::kMayHoldSpeech;
  sound_is_missing_ = false;
  return true;
}

bool Microphone::has_slipped(double step_s, double arrival_s) {
  slip_s_ = kKeptSlip * slip_s_ + step_s;
  if (std::abs(slip_s_) < kLargestSlipS) {
    return false;
  }
  slip_s_ = 0;
  // Another codec's bytes would pass as G.711 that holds no speech, and could be decoded later.
  if (arrival_s < std::exchange(latest_slip_s_, arrival_s) + kDistrustS) {
    distrusted_until_s_ = arrival_s + 2 * kDistrustS;
  }
  return true;
}

void Microphone::feed(AudioPath& path, double now_s, double tolerance_s) {
  if (now_s < first_arrival_s_.value_or(now_s) + kSettlingS && waiting_.size() < kMostWaiting) {
    return;
  }
  for (const Decoded& each : waiting_) {
    if (const double gap_s = each.start_s - fed_until_s_;
        each.after_break && std::abs(gap_s) > kShortestGapS) {
      path.add_break(gap_s);
    }
    path.set_muted(each.muted);
    path.add(*each.frame, timeline_.place_audio(each.start_s), tolerance_s);
    fed_until_s_ = each.start_s + duration_of(*each.frame);
  }
  waiting_.clear();
}

void Microphone::restart() {
  timeline_.forget_audio();
  waiting_.clear();
  first_arrival_s_.reset();
  decoded_until_s_.reset();
}

}  // namespace speechprivacy::serve
