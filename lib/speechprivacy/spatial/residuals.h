#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "speechprivacy/spectral/bands.h"

namespace speechprivacy {

// What is left of each other channel once all that the reference and the channels before it predict
// is taken out, bin by bin. A talker whom loud sounds drown in every channel stands out in one of
// these, as for someone who subtracts the channels.
class Residuals {
 public:
  explicit Residuals(std::size_t channels);
  ~Residuals();

  // Returns their power up to 8 kHz, which is valid until the next call.
  std::span<const Bands> process(std::span<const Spectrum> channels, std::size_t reference);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace speechprivacy
