#include "speechprivacy/spatial/residuals.h"

#include <vector>

#include "speechprivacy/spatial/place.h"

namespace speechprivacy {
namespace {

// Next to none, so that a channel that repeats another leaves nothing from the start.
constexpr float kPriorCells = 1e-5F;
// About one second.
constexpr float kRememberedCells = 62;
constexpr std::size_t kFramesPerFit = 4;

}  // namespace

struct Residuals::State {
  explicit State(std::size_t channels)
      : scene(channels, kPriorCells, kRememberedCells), cells(channels), power(channels - 1) {}

  Place scene;
  ChannelLanes cells;
  std::vector<Bands> power;
  std::size_t frames = 0;
};

Residuals::Residuals(std::size_t channels)
    : state_(channels > 1 ? std::make_unique<State>(channels) : nullptr) {}

Residuals::~Residuals() = default;

std::span<const Bands> Residuals::process(std::span<const Spectrum> channels,
                                          std::size_t reference) {
  if (!state_) {
    return {};
  }
  auto& [scene, cells, power, frames] = *state_;
  Lanes level = Lanes::Constant(Place::kLeastDistance);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i].load(channels[i == 0 ? reference : (i <= reference ? i - 1 : i)]);
    level += cells[i].norm();
  }
  scene.learn(cells, Lanes::Ones(), level);
  if (frames++ % kFramesPerFit == 0) {
    scene.factorise();
  }
  scene.substitute_forwards(cells);
  for (std::size_t i = 1; i < cells.size(); ++i) {
    const Lanes left = cells[i].norm() * scene.unpredicted_power_in(i);
    gather_into_bands({left.data(), kNetworkBins}, power[i - 1]);
  }
  return power;
}

}  // namespace speechprivacy
