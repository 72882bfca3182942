#pragma once

#include <memory>
#include <vector>

#include "speechprivacy/adaptive/noise_template.h"
#include "speechprivacy/ica/cutter.h"
#include "speechprivacy/separate/observers.h"

namespace speechprivacy::ica {

// Rebordão's system (2008, chapter 5): identify the noise, run the ICA that suits it, and take the
// output furthest from the noise for speech. Beyond the thesis, blocks end where the mixing
// changes.
std::unique_ptr<Cutter> make_adaptive_cutter(const AudioFormat& format,
                                             std::vector<NoiseTemplate> templates,
                                             Contrast contrast, Eigen::Index block_samples,
                                             SeparatorObservers observers);

}  // namespace speechprivacy::ica
