#pragma once

#include <cmath>
#include <span>

namespace speechprivacy {

// How much of some clean speech can be understood from a signal: about 1 for all, 0 for nothing.
struct Intelligibility {
  // Taal, Hendriks, Heusdens and Jensen, 2011.
  double stoi = 0;
  // Jensen and Taal, 2016.
  double estoi = 0;
};

// Both signals are mono and equally long. Throws std::invalid_argument if they are not, or if
// `speech` holds less than 0.4 s of sound.
Intelligibility intelligibility(std::span<const float> speech, std::span<const float> heard,
                                int rate_hz);

// Background Intactness (Örnberg, 2024): the magnitude of the normalised correlation of two
// equally long signals, or 0 if either is silent.
double background_intactness(std::span<const float> background, std::span<const float> heard);

// The same, for signals that come in pieces.
class IntactnessMeter {
 public:
  // For float and double.
  template <class Real>
  void add(std::span<const Real> background, std::span<const Real> heard);

  double value() const {
    const double energies = background_energy_ * heard_energy_;
    return energies > 0 ? std::abs(product_) / std::sqrt(energies) : 0;
  }

 private:
  double product_ = 0;
  double background_energy_ = 0;
  double heard_energy_ = 0;
};

}  // namespace speechprivacy
