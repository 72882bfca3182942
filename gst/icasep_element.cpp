// icasep: splits the talkers from the scene.
//
//   gst-launch-1.0 filesrc location=in.wav ! wavparse ! icasep name=s
//       s.background ! queue ! wavenc ! filesink location=background.wav
//       s.speech ! queue ! wavenc ! filesink location=speech.wav
//
// The latency is about 192 ms, and more for the ICA methods. docs/icasep.md describes the pads,
// properties and messages.

#include <array>
#include <string>
#include <utility>

#include "base/delayed_filter.h"
#include "base/properties.h"
#include "elements.h"
#include "separator/messages.h"
#include "separator/template_file.h"
#include "speechprivacy/privacy_filter.h"
#include "speechprivacy/separate/separator.h"

namespace speechprivacy::gst {
namespace {

GType method_type() {
  using enum SeparatorMethod;
  static constexpr std::array<GEnumValue, 8> kValues{{
      {static_cast<int>(kAuto), "iva for several microphones, and mask for one", "auto"},
      {static_cast<int>(kMask), "The network's mask, on one microphone", "mask"},
      {static_cast<int>(kIva), "Unmixing in each frequency bin, for real rooms", "iva"},
      {static_cast<int>(kFastIca), "FastICA on blocks", "fastica"},
      {static_cast<int>(kJade), "JADE on blocks", "jade"},
      {static_cast<int>(kKernel), "Kernel ICA on blocks", "kernel"},
      {static_cast<int>(kAdaptive), "The ICA that suits the noise, between changes of the mixture",
       "adaptive"},
      {},
  }};
  return enum_type("GstSpeechPrivacySeparatorMethod", kValues.data());
}

GType contrast_type() {
  static constexpr std::array<GEnumValue, 4> kValues{{
      {std::to_underlying(Contrast::kLogCosh), "log cosh(y)", "logcosh"},
      {std::to_underlying(Contrast::kExp), "-exp(-y^2 / 2)", "exp"},
      {std::to_underlying(Contrast::kCube), "y^4 / 4", "cube"},
      {},
  }};
  return enum_type("GstSpeechPrivacyContrast", kValues.data());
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
    const SeparatorSettings defaults;
    return {
        field<IcaSep>(
            g_param_spec_enum("method", "Method", "How speech is separated", method_type(),
                              std::to_underlying(defaults.method), kStartUpProperty),
            [](IcaSep& self) -> auto& { return self.settings_.method; }),
        field<IcaSep>(
            g_param_spec_boolean(
                "scrub", "Scrub",
                "Replace what is left of the speech in the background. Without it, the words "
                "there can be turned up and understood",
                TRUE, kStartUpProperty),
            [](IcaSep& self) -> auto& { return self.settings_.scrub; }),
        field<IcaSep>(
            g_param_spec_int("block-ms", "Block", "Length of the blocks that the ICA methods unmix",
                             kMinBlockMs, kMaxBlockMs, defaults.block_ms, kStartUpProperty),
            [](IcaSep& self) -> auto& { return self.settings_.block_ms; }),
        field<IcaSep>(g_param_spec_enum("contrast", "Contrast", "FastICA's contrast function",
                                        contrast_type(), std::to_underlying(defaults.contrast),
                                        kStartUpProperty),
                      [](IcaSep& self) -> auto& { return self.settings_.contrast; }),
        field<IcaSep>(g_param_spec_string("templates", "Templates",
                                          "File with more noise templates for the adaptive method",
                                          nullptr, kStartUpProperty),
                      [](IcaSep& self) -> auto& { return self.templates_path_; }),
        field<IcaSep>(
            g_param_spec_double("mic-spacing", "Microphone spacing",
                                "Metres between neighbouring microphones, to post the talker's "
                                "direction, or 0 not to",
                                0, kMaxMicSpacingM, defaults.mic_spacing_m, kStartUpProperty),
            [](IcaSep& self) -> auto& { return self.settings_.mic_spacing_m; }),
        sensitivity_property<IcaSep>(kScrubSensitivity,
                                     [](IcaSep& self) -> auto& { return self.sensitivity_; }),
        on_error_property<IcaSep>(),
        seed_property<IcaSep>([](IcaSep& self) -> auto& { return self.seed_; }),
    };
  }

 private:
  std::unique_ptr<Processor> make_processor(const AudioFormat& format) override {
    SeparatorSettings settings = locked_copy(element(), settings_);
    if (const std::string path = locked_copy(element(), templates_path_); !path.empty()) {
      settings.templates = templates_with_file(path);
    }
    scrubbing_ = settings.scrub;
    applied_sensitivity_ = kDefaultSensitivity;
    SeparatorObservers observers = messages_.observers();
    observers.hop = [this](const HopReport& hop) { mark_output(hop); };
    return make_separator(format, settings, locked_copy(element(), seed_), observers);
  }

  void prepare(Processor& processor) override {
    const double wanted = locked_copy(element(), sensitivity_);
    if (std::exchange(applied_sensitivity_, wanted) != wanted) {
      static_cast<Separator&>(processor).set_sensitivity(wanted);
    }
  }

  void report(const Timeline& timeline) override { messages_.post(element(), timeline, segment()); }

  bool marks_output() const override { return scrubbing_; }

  const char* note() override {
    return "Audio altered by speechprivacy: speech and background separated";
  }

  // Under the object lock.
  SeparatorSettings settings_;
  std::string templates_path_;
  double sensitivity_ = kDefaultSensitivity;
  guint64 seed_ = 0;

  // The streaming thread's.
  bool scrubbing_ = true;
  double applied_sensitivity_ = kDefaultSensitivity;
  SeparatorMessages messages_;
};

}  // namespace

GType icasep_element_type() { return ElementType<IcaSep>::get(); }

}  // namespace speechprivacy::gst
