#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "serve/relay/audio_codecs.h"
#include "serve/relay/bit_order.h"
#include "serve/relay/g722_sniffer.h"
#include "speechprivacy/privacy_filter.h"

namespace speechprivacy::serve {

// G.711 has two laws and G.726 two bit orders. The wrong one decodes without an error, to a sound
// in which the detector misses words. So packets are also read the other way, until it is clear
// which is right.
class SecondReading {
 public:
  enum class Verdict {
    kFine,
    // It is not clear yet, and the other reading has speech where the filter's output now is.
    kMayHoldSpeech,
    kMisread,
  };

  SecondReading(TrackFormat format, G726Order order)
      : is_big_(is_big_endian_g726(format.encoding, order)) {
    const int bits = g726_bits(format.encoding);
    if (format.encoding == "PCMA" || format.encoding == "PCMU") {
      format.encoding = format.encoding == "PCMA" ? "PCMU" : "PCMA";
      advice_ = "it sounds like " + format.encoding + ": choose another codec in the camera";
      decoder_.emplace(format, order);
      sniffer_.emplace();
    } else if (bits > 0) {
      advice_ = std::string("its bits are in the other order: set g726_order = ") +
                (is_big_ ? "\"little\"" : "\"big\"");
      decoder_.emplace(format, is_big_ ? G726Order::kLittle : G726Order::kBig);
    }
    if (bits == 2 || bits == 4) {
      bit_order_.emplace(bits);
      converter_.emplace(float_frame(sound_of(format)));
      listener_.emplace(sound_of(format), PrivacySettings{Mode::kMute}, 0,
                        [this](const HopReport& hop) {
                          gate_open_ = hop.gate_open;
                          hears_speech_ |= gate_open_;
                        });
    }
  }
  SecondReading(const SecondReading&) = delete;
  SecondReading& operator=(const SecondReading&) = delete;

  std::string advice() const {
    return is_g722_ ? "it sounds like G.722: choose another codec in the camera" : advice_;
  }

  // `first` is the announced reading of `packet`.
  Verdict judge(const RtpPacket& packet, const AVFrame& first) {
    is_g722_ = sniffer_ && sniffer_->finds_g722_in(packet.payload);
    if (is_g722_) {
      return Verdict::kMisread;
    }
    if (bit_order_) {
      bit_order_->add(packet.payload);
      is_misread_ = bit_order_->is_big() == !is_big_;
      if (!bit_order_->is_big()) {
        return listen_to(packet);
      }
    } else if (decoder_) {
      compare_roughness(packet, first);
    }
    return is_misread_ ? Verdict::kMisread : Verdict::kFine;
  }

 private:
  static constexpr int kAveragedPackets = 25;
  static constexpr double kClearLeadDb = 4;

  // This filter has the same delay as the one that is served, so their gates line up.
  Verdict listen_to(const RtpPacket& packet) {
    decoder_->decode(packet, [&](const AVFrame& second) {
      const AVFrame& floats = converter_->convert(&second);
      std::vector<float> unused(floats.nb_samples * floats.ch_layout.nb_channels);
      hears_speech_ = gate_open_;
      listener_->process({reinterpret_cast<const float*>(floats.data[0]), unused.size()}, unused);
    });
    return hears_speech_ ? Verdict::kMayHoldSpeech : Verdict::kFine;
  }

  // In the other codecs, the wrong reading is some 20 dB rougher from the first packet on.
  void compare_roughness(const RtpPacket& packet, const AVFrame& first) {
    decoder_->decode(packet, [&](const AVFrame& second) {
      packets_ = std::min(packets_ + 1, kAveragedPackets);
      lead_db_ += (roughness_db(first) - roughness_db(second) - lead_db_) / packets_;
    });
    is_misread_ = lead_db_ > (is_misread_ ? -kClearLeadDb : kClearLeadDb);
    if (packets_ == kAveragedPackets && lead_db_ < -kClearLeadDb) {
      decoder_.reset();
    }
  }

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

  bool is_big_;
  std::string advice_;
  std::optional<AudioDecoder> decoder_;
  bool is_misread_ = false;

  std::optional<G722Sniffer> sniffer_;
  bool is_g722_ = false;

  std::optional<BitOrder> bit_order_;
  std::optional<media::Converter> converter_;
  std::optional<PrivacyFilter> listener_;
  bool gate_open_ = true;
  // In any hop of the latest packet.
  bool hears_speech_ = false;

  int packets_ = 0;
  double lead_db_ = 0;
};

}  // namespace speechprivacy::serve
