#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>

#include "serve/relay/audio_codecs.h"

namespace speechprivacy::serve {

// G.711 has two laws and G.726 two bit orders, and the wrong one decodes without an error, to a
// noise in which the detector may miss words that could be restored. So packets are also read the
// other way, until it is clear which reading gives the smoother signal.
class SecondReading {
 public:
  SecondReading(TrackFormat format, G726Order order) {
    if (format.encoding == "PCMA" || format.encoding == "PCMU") {
      format.encoding = format.encoding == "PCMA" ? "PCMU" : "PCMA";
      advice_ = "it sounds like " + format.encoding + ": choose another codec in the camera";
      decoder_.emplace(format, order);
    } else if (g726_bits(format.encoding) % 2 != 0) {
      // With 2 or 4 bits, the wrong order only swaps neighbours, and speech is still found.
      const bool is_big = is_big_endian_g726(format.encoding, order);
      advice_ = std::string("its bits are in the other order: set g726_order = ") +
                (is_big ? "\"little\"" : "\"big\"");
      decoder_.emplace(format, is_big ? G726Order::kLittle : G726Order::kBig);
    }
  }

  const std::string& advice() const { return advice_; }

  // `first` is the announced reading of `packet`.
  bool is_likelier(const RtpPacket& packet, const AVFrame& first) {
    if (!decoder_) {
      return false;
    }
    decoder_->decode(packet, [&](const AVFrame& second) {
      packets_ = std::min(packets_ + 1, kAveragedPackets);
      lead_db_ += (roughness_db(first) - roughness_db(second) - lead_db_) / packets_;
    });
    if (packets_ == kAveragedPackets && lead_db_ < -kClearLeadDb) {
      decoder_.reset();
    }
    is_likelier_ = lead_db_ > (is_likelier_ ? -kClearLeadDb : kClearLeadDb);
    return is_likelier_;
  }

 private:
  static constexpr int kAveragedPackets = 25;
  static constexpr double kClearLeadDb = 4;

  // What a predictor of the second order leaves of a frame of 16-bit samples.
  static double roughness_db(const AVFrame& frame) {
    const std::span samples(reinterpret_cast<const std::int16_t*>(frame.data[0]),
                            frame.nb_samples * frame.ch_layout.nb_channels);
    double mean = 0;
    for (const double sample : samples) {
      mean += sample / static_cast<double>(samples.size());
    }
    std::array<double, 3> correlation{static_cast<double>(samples.size()) + 1};
    for (std::size_t lag = 0; lag < correlation.size(); ++lag) {
      for (std::size_t n = lag; n < samples.size(); ++n) {
        correlation[lag] += (samples[n] - mean) * (samples[n - lag] - mean);
      }
    }
    const double first = correlation[1] / correlation[0];
    const double second = (correlation[2] / correlation[0] - first * first) / (1 - first * first);
    return 10 * std::log10(correlation[0] * (1 - first * first) * (1 - second * second));
  }

  std::optional<AudioDecoder> decoder_;
  std::string advice_;
  int packets_ = 0;
  double lead_db_ = 0;
  bool is_likelier_ = false;
};

}  // namespace speechprivacy::serve
