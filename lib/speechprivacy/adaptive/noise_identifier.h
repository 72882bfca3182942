#pragma once

#include <Eigen/Core>
#include <vector>

#include "speechprivacy/adaptive/noise_template.h"
#include "speechprivacy/detect/variance_test.h"
#include "speechprivacy/spectral/stft.h"

namespace speechprivacy::ica {

// Power in each octave.
using Octaves = Eigen::Array<double, kOctaves, 1>;

// Rebordão's first stage (2008, 5.2.1 to 5.2.3): the spectrum of the frames in which the variance
// detector hears no speech, and the template nearest to it. Two templates may share it.
class NoiseIdentifier {
 public:
  NoiseIdentifier(int rate_hz, std::vector<NoiseTemplate> templates);

  // Takes the next samples of a channel.
  void hear(const Eigen::Ref<const Eigen::VectorXf>& samples);

  bool knows_noise() const { return noise_frames_ >= kFewestFrames; }
  NoiseVerdict verdict() const;

  // The Euclidean distance of a signal's spectrum from the noise's, level aside.
  double distance_of(const Eigen::Ref<const Eigen::VectorXf>& signal);

 private:
  static constexpr int kFewestFrames = 3;

  Octaves octaves_of(std::span<const float> signal);
  Octaves shape_of(const NoiseTemplate& noise) const;

  std::vector<NoiseTemplate> templates_;
  Stft stft_;
  Spectrum spectrum_;
  // The part of each octave that this sample rate has.
  Octaves reach_;
  VarianceTest test_;
  std::vector<float> frame_;
  std::size_t filled_ = 0;
  Octaves mean_log_ = Octaves::Zero();
  Octaves noise_ = Octaves::Zero();
  double noise_frames_ = 0;
};

}  // namespace speechprivacy::ica
