#include "speechprivacy/iva/iva.h"

#include <algorithm>

#include "speechprivacy/iva/evidence.h"
#include "speechprivacy/spatial/place.h"

namespace speechprivacy {
namespace {

using model::kLookAhead;

constexpr std::size_t kFramesPerBeam = 4;
// A bin has a cell every 16 ms. A talker appears suddenly and moves, and the background does
// neither.
constexpr float kTalkerPriorCells = 0.4F;
constexpr float kTalkerMemoryCells = 55;
constexpr float kBackgroundPriorCells = 2;
constexpr float kBackgroundMemoryCells = 180;
constexpr float kLeastPower = 1e-30F;

BandValues by_band(const Lanes& lanes) {
  Bands bands;
  gather_into_bands({lanes.data(), kNetworkBins}, bands);
  return BandValues::Map(bands.data());
}

class Iva final : public Unmixer {
 public:
  explicit Iva(std::size_t channels)
      : cells_(ChannelLanes(channels)),
        talker_(channels, kTalkerPriorCells, kTalkerMemoryCells),
        background_(channels, kBackgroundPriorCells, kBackgroundMemoryCells),
        beam_(channels),
        steering_(channels),
        scratch_(channels),
        evidence_(channels) {
    for (ComplexLanes& weight : beam_) {
      weight.real.setOnes();
    }
  }

  void split(const Analyser& analyser, std::span<Bin> talker) override {
    ChannelLanes& newest = cells_.advance();
    for (std::size_t channel = 0; channel < newest.size(); ++channel) {
      newest[channel].load(analyser.newest_channels()[channel]);
    }
    if (frames_++ % kFramesPerBeam == 0) {
      steer(analyser.reference());
    }
    project(newest, analyser.reference(), talker);

    // One frame ahead of the one being judged, which is weighed with both its neighbours.
    Distances& next = distances_.advance();
    next = {talker_.distance_of(cells_[kLookAhead - 1]),
            background_.distance_of(cells_[kLookAhead - 1])};
    const auto channels = static_cast<float>(newest.size());
    evidence_.advance(by_band(background_.log_determinant() - talker_.log_determinant() +
                              channels * (next.background / next.talker).log()));
  }

  void learn(const Bands* background_share) override {
    const ChannelLanes& cells = cells_[kLookAhead];
    if (background_share == nullptr) {
      background_.learn(cells, Lanes::Ones(), distances_[1].background);
      return;
    }
    Eigen::Array<float, kNetworkBins + 1, 1> spread;
    spread_over_bins(*background_share, {spread.data(), kNetworkBins + 1});
    // These curves leave little to the cells that the network is unsure of, least of all as speech.
    const auto share = spread.head<kNetworkBins>();
    const Lanes background = share.square() / (share.square() + 0.4F * (1 - share).square());
    background_.learn(cells, background, distances_[1].background);
    talker_.learn(cells, (1 - background) * (1 - background / 2), distances_[1].talker);
  }

  void refine(const Bands& whole, Bands& rest, Bands& talker) const override {
    evidence_.refine(whole, rest, talker);
  }

  void talker_in(std::size_t channel, std::span<Bin> talker) override {
    project(cells_[kLookAhead], channel, talker);
  }

 private:
  struct Distances {
    Lanes talker = Lanes::Ones();
    Lanes background = Lanes::Ones();
  };

  // The beam hears the most of the talker for the least of the background: it is the principal
  // generalised eigenvector of the two places, which one step of power iteration follows.
  void steer(std::size_t reference) {
    talker_.factorise();
    background_.factorise();
    talker_.multiply(beam_, scratch_);
    beam_.swap(scratch_);
    background_.solve(beam_);
    normalise_beam();

    const Lanes talker_heard = power_through_beam(talker_, steering_);
    const Lanes background_heard = power_through_beam(background_, scratch_);
    for (ComplexLanes& entry : steering_) {
      entry.scale(talker_heard.inverse());
    }
    const Lanes to_reference = steering_[reference].norm();
    evidence_.set_beam(
        by_band((to_reference * talker_heard / (talker_.power_in(reference) + kLeastPower)).min(1)),
        by_band((to_reference * background_heard / (background_.power_in(reference) + kLeastPower))
                    .min(1)));
  }

  void normalise_beam() {
    Lanes length = Lanes::Zero();
    for (const ComplexLanes& weight : beam_) {
      length += weight.norm();
    }
    const Lanes to_unit = length.sqrt().inverse();
    // An iteration can never regain a direction that it has wholly lost, as behind a dead channel.
    float nudge = 0;
    for (ComplexLanes& weight : beam_) {
      weight.scale(to_unit);
      weight.real += nudge += 1e-5F;
    }
  }

  // w* R w, which leaves R w in `product`.
  Lanes power_through_beam(const Place& place, ChannelLanes& product) const {
    place.multiply(beam_, product);
    Lanes power = Lanes::Zero();
    for (std::size_t channel = 0; channel < beam_.size(); ++channel) {
      power +=
          beam_[channel].real * product[channel].real + beam_[channel].imag * product[channel].imag;
    }
    return power;
  }

  // What the beam hears, as that channel has it.
  void project(const ChannelLanes& cells, std::size_t channel, std::span<Bin> spectrum) const {
    ComplexLanes heard;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      heard.add_product<1, kConjugated>(beam_[i], cells[i]);
    }
    ComplexLanes image;
    image.add_product(steering_[channel], heard);
    const std::size_t bins = std::min(spectrum.size(), kNetworkBins);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      spectrum[bin] = {image.real.data()[bin], image.imag.data()[bin]};
    }
    std::ranges::fill(spectrum.subspan(bins), Bin{});
  }

  History<ChannelLanes, kLookAhead + 1> cells_;
  History<Distances, 2> distances_;
  Place talker_;
  Place background_;
  ChannelLanes beam_;
  ChannelLanes steering_;
  ChannelLanes scratch_;
  SpatialEvidence evidence_;
  std::size_t frames_ = 0;
};

}  // namespace

std::unique_ptr<Unmixer> make_iva(const AudioFormat& format) {
  return format.channels > 1 ? std::make_unique<Iva>(format.channels) : nullptr;
}

}  // namespace speechprivacy
