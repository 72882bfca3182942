// revmask: turns speech into a sound without words.
//
//   gst-launch-1.0 filesrc location=in.wav ! wavparse ! vad ! revmask ! wavenc !
//       filesink location=out.wav
//
// `murmur` and `scramble` have no latency, and the other methods have `frame-ms`.
// docs/revmask.md describes the properties.

#include <array>
#include <utility>

#include "base/delayed_filter.h"
#include "base/properties.h"
#include "elements.h"
#include "speechprivacy/mask/masker.h"

namespace speechprivacy::gst {
namespace {

GType method_type() {
  static constexpr std::array<GEnumValue, 5> kValues{{
      {std::to_underlying(MaskMethod::kMurmur),
       "Synthetic distant talk, which holds nothing of the words", "murmur"},
      {std::to_underlying(MaskMethod::kScramble),
       "Reversed pieces in random order; can be partly undone by fitting them together",
       "scramble"},
      {std::to_underlying(MaskMethod::kReverse),
       "Each frame backwards; can be undone by reversing again", "reverse"},
      {std::to_underlying(MaskMethod::kPhaseless),
       "Each frame without its phase, backwards; can be undone, and still holds the words",
       "phaseless"},
      {},
  }};
  return enum_type("GstSpeechPrivacyMaskMethod", kValues.data());
}

class RevMask final : public DelayedFilter {
 public:
  static constexpr const char* kTypeName = "GstSpeechPrivacyRevMask";

  explicit RevMask(GstElement* element) : DelayedFilter(element, 0) {}

  static void describe(GstElementClass* element_class) {
    set_metadata(element_class, "Speech masker", "Filter/Effect/Audio",
                 "Turns speech into a sound without words");
    add_pad_templates(element_class);
  }

  static std::vector<Property<RevMask>> properties() {
    const MaskSettings defaults;
    return {
        field<RevMask>(
            g_param_spec_enum("method", "Method",
                              "What speech becomes. Only murmur is irreversible: reverse and "
                              "phaseless can be undone, and scramble in part",
                              method_type(), std::to_underlying(defaults.method), kStartUpProperty),
            [](RevMask& self) -> auto& { return self.settings_.method; }),
        field<RevMask>(
            g_param_spec_int("frame-ms", "Frame", "Length of the pieces that are reversed",
                             kMinMaskFrameMs, kMaxMaskFrameMs, defaults.frame_ms, kStartUpProperty),
            [](RevMask& self) -> auto& { return self.settings_.frame_ms; }),
        field<RevMask>(
            g_param_spec_int("reverb-ms", "Reverberation",
                             "Time in which reversed speech dies away by 60 dB, or 0 for none", 0,
                             kMaxReverbMs, defaults.reverb_ms, kStartUpProperty),
            [](RevMask& self) -> auto& { return self.settings_.reverb_ms; }),
        level_property<RevMask>([](RevMask& self) -> auto& { return self.level_db_; }),
        on_error_property<RevMask>(),
        seed_property<RevMask>([](RevMask& self) -> auto& { return self.seed_; }),
    };
  }

 private:
  std::unique_ptr<Processor> make_processor(const AudioFormat& format) override {
    return make_masker(format, locked_copy(element(), settings_), locked_copy(element(), seed_));
  }

  void prepare(Processor& processor) override {
    static_cast<Masker&>(processor).set_level_db(
        static_cast<float>(locked_copy(element(), level_db_)));
  }

  const char* note() override {
    return "Audio altered by speechprivacy: speech replaced by a masking sound";
  }

  // Under the object lock.
  MaskSettings settings_;
  double level_db_ = kDefaultLevelDb;
  guint64 seed_ = 0;
};

}  // namespace

GType revmask_element_type() { return ElementType<RevMask>::get(); }

}  // namespace speechprivacy::gst
