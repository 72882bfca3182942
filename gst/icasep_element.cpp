// icasep: splits the talkers from the scene.
//
//   gst-launch-1.0 filesrc location=in.wav ! wavparse ! icasep name=s
//       s.background ! queue ! wavenc ! filesink location=background.wav
//       s.speech ! queue ! wavenc ! filesink location=speech.wav
//
// The latency is about 192 ms. docs/icasep.md describes the pads and properties.

#include <array>
#include <utility>

#include "base/delayed_filter.h"
#include "base/properties.h"
#include "elements.h"
#include "speechprivacy/privacy_filter.h"
#include "speechprivacy/separate/mask_separator.h"

namespace speechprivacy::gst {
namespace {

enum class Method { kAuto, kMask };

GType method_type() {
  static constexpr std::array<GEnumValue, 3> kValues{{
      {static_cast<int>(Method::kAuto), "The best for the input", "auto"},
      {static_cast<int>(Method::kMask), "The network's mask, which needs only one microphone",
       "mask"},
      {},
  }};
  return enum_type("GstSpeechPrivacySeparatorMethod", kValues.data());
}

class IcaSep final : public DelayedFilter {
 public:
  static constexpr const char* kTypeName = "GstSpeechPrivacyIcaSep";

  explicit IcaSep(GstElement* element)
      : DelayedFilter(element, PrivacyFilter::kNominalLatencyMs * GST_MSECOND) {}

  static void describe(GstElementClass* element_class) {
    set_metadata(element_class, "Speech separator", "Filter/Effect/Audio",
                 "Splits the talkers from the scene");
    add_pad_templates(element_class, true);
  }

  static std::vector<Property<IcaSep>> properties() {
    return {
        field<IcaSep>(
            g_param_spec_enum("method", "Method", "How speech is separated", method_type(),
                              static_cast<int>(Method::kAuto), kStartUpProperty),
            [](IcaSep & self) -> auto& { return self.method_; }),
        field<IcaSep>(
            g_param_spec_boolean(
                "scrub", "Scrub",
                "Replace what is left of the speech in the background. Without it, the words "
                "there can be turned up and understood",
                TRUE, kStartUpProperty),
            [](IcaSep & self) -> auto& { return self.scrub_; }),
        sensitivity_property<IcaSep>(
            kScrubSensitivity, [](IcaSep & self) -> auto& { return self.settings_.sensitivity; }),
        on_error_property<IcaSep>(),
        seed_property<IcaSep>([](IcaSep & self) -> auto& { return self.seed_; }),
    };
  }

 private:
  std::unique_ptr<Processor> make_processor(const AudioFormat& format) override {
    scrubbing_ = locked_copy(element(), scrub_);
    if (!scrubbing_) {
      return std::make_unique<MaskSeparator>(format);
    }
    return std::make_unique<PrivacyFilter>(format, applied_, locked_copy(element(), seed_),
                                           [this](const HopReport& hop) { mark_output(hop); });
  }

  void prepare(Processor& processor) override {
    const PrivacySettings wanted = locked_copy(element(), settings_);
    if (scrubbing_ && std::exchange(applied_, wanted) != wanted) {
      static_cast<PrivacyFilter&>(processor).set_settings(wanted);
    }
  }

  bool marks_output() const override { return scrubbing_; }

  const char* note() override {
    return "Audio altered by speechprivacy: speech and background separated";
  }

  // Under the object lock.
  Method method_ = Method::kAuto;
  bool scrub_ = true;
  PrivacySettings settings_;
  guint64 seed_ = 0;

  // The streaming thread's.
  bool scrubbing_ = true;
  PrivacySettings applied_;
};

}  // namespace

GType icasep_element_type() { return ElementType<IcaSep>::get(); }

}  // namespace speechprivacy::gst
