#include "speechprivacy/detect/features.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "speechprivacy/detect/features.cpp"
#include <hwy/foreach_target.h>

// Everything below is compiled once for each instruction set.
#include "speechprivacy/detect/kernels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace speechprivacy::HWY_NAMESPACE {
namespace {

constexpr float kDynamicRange = 1e-8F;
constexpr float kMeanRate = 0.01F;
constexpr float kFloorFallRate = 0.15F;
constexpr float kFloorRiseRate = 0.006F;
constexpr float kSilentFeature = -3;
// The bands that every rate and codec delivers: 0.5 to 3 kHz.
constexpr std::size_t kFirstTelephoneBand = 16;
constexpr std::size_t kTelephoneBands = 64;

float mean_of(const float* values, std::size_t count) {
  auto sum = hn::Zero(kFloats);
  for (std::size_t i = 0; i < count; i += kLanes) {
    sum = hn::Add(sum, hn::LoadU(kFloats, values + i));
  }
  return hn::GetLane(hn::SumOfLanes(kFloats, sum)) / static_cast<float>(count);
}

auto to_feature(Floats log_ratio) {
  const Floats limited = hn::Clamp(log_ratio, splat(-6), splat(6));
  return to_activations(hn::Mul(limited, splat(0.5F)));
}

void track(const Bands& power, FeatureTracker::References& references, model::Features& features) {
  const float frame_power = mean_of(power.data(), kNetworkBands);
  // Digital silence says nothing of the scene, so it moves no reference.
  if (frame_power <= kSilentPower) {
    std::fill_n(features.data(), kNetworkBands * model::kFeatures,
                static_cast<model::Activation>(kSilentFeature * model::kActivationOne));
    return;
  }
  references.frames_heard += 1;
  const float start_rate = 1 / references.frames_heard;
  const Floats mean_rate = splat(std::max(start_rate, kMeanRate));
  const Floats fall_rate = splat(std::max(start_rate * start_rate, kFloorFallRate));
  const Floats rise_rate = splat(std::max(start_rate * start_rate, kFloorRiseRate));
  const Floats weakest = splat(kDynamicRange * frame_power + kSilentPower);

  alignas(64) std::array<float, kNetworkBands> levels;
  for (std::size_t band = 0; band < kNetworkBands; band += kLanes) {
    const Floats level = hn::Log10(kFloats, hn::Add(hn::LoadU(kFloats, &power[band]), weakest));
    const Floats mean = hn::Load(kFloats, &references.mean[band]);
    const Floats floor = hn::Load(kFloats, &references.floor[band]);
    const Floats floor_rate = hn::IfThenElse(hn::Lt(level, floor), fall_rate, rise_rate);
    hn::Store(level, kFloats, &levels[band]);
    hn::Store(hn::MulAdd(mean_rate, hn::Sub(level, mean), mean), kFloats, &references.mean[band]);
    hn::Store(hn::MulAdd(floor_rate, hn::Sub(level, floor), floor), kFloats,
              &references.floor[band]);
  }

  const Floats overall = splat(mean_of(&references.mean[kFirstTelephoneBand], kTelephoneBands));
  for (std::size_t band = 0; band < kNetworkBands; band += kLanes) {
    const Floats level = hn::Load(kFloats, &levels[band]);
    const Floats mean = hn::Load(kFloats, &references.mean[band]);
    const Floats raised_floor = hn::Add(hn::Load(kFloats, &references.floor[band]), splat(1));
    hn::StoreInterleaved3(to_feature(hn::Sub(level, overall)), to_feature(hn::Sub(level, mean)),
                          to_feature(hn::Sub(level, raised_floor)), kActivations,
                          features.data() + band * model::kFeatures);
  }
}

}  // namespace
}  // namespace speechprivacy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace speechprivacy {

HWY_EXPORT(track);

void FeatureTracker::process(const Bands& power, model::Features& features) {
  HWY_DYNAMIC_DISPATCH(track)(power, references_, features);
}

}  // namespace speechprivacy
#endif
