// voiceanon: keeps the words, and changes who says them.
//
//   gst-launch-1.0 filesrc location=in.wav ! wavparse ! voiceanon ! wavenc !
//       filesink location=out.wav
//
// The latency is about 32 ms. docs/voiceanon.md describes the methods.

#include <array>
#include <utility>

#include "base/delayed_filter.h"
#include "base/properties.h"
#include "elements.h"
#include "speechprivacy/anonymise/anonymiser.h"
#include "speechprivacy/privacy_filter.h"

namespace speechprivacy::gst {
namespace {

GType method_type() {
  static constexpr std::array<GEnumValue, 4> kValues{{
      {std::to_underlying(VoiceMethod::kResynth),
       "Rebuild the speech as a random pseudo-voice, new for each turn", "resynth"},
      {std::to_underlying(VoiceMethod::kChorus),
       "Three pitch shifts at once; can be undone by shifting back", "chorus"},
      {std::to_underlying(VoiceMethod::kMcAdams),
       "Move the formants; can be undone by trying each exponent", "mcadams"},
      {},
  }};
  return enum_type("GstSpeechPrivacyVoiceMethod", kValues.data());
}

class VoiceAnon final : public DelayedFilter {
 public:
  static constexpr const char* kTypeName = "GstSpeechPrivacyVoiceAnon";

  explicit VoiceAnon(GstElement* element)
      : DelayedFilter(element, Anonymiser::kLatencyHops * kNominalHopMs * GST_MSECOND) {}

  static void describe(GstElementClass* element_class) {
    set_metadata(element_class, "Voice anonymiser", "Filter/Effect/Audio",
                 "Keeps the words, and changes who says them");
    add_pad_templates(element_class);
  }

  static std::vector<Property<VoiceAnon>> properties() {
    return {
        field<VoiceAnon>(
            g_param_spec_enum("method", "Method",
                              "How the voice is changed. All keep the words, and chorus and "
                              "mcadams can be undone",
                              method_type(), std::to_underlying(VoiceMethod::kResynth),
                              kStartUpProperty),
            [](VoiceAnon& self) -> auto& { return self.method_; }),
        on_error_property<VoiceAnon>(),
        seed_property<VoiceAnon>([](VoiceAnon& self) -> auto& { return self.seed_; }),
    };
  }

 private:
  std::unique_ptr<Processor> make_processor(const AudioFormat& format) override {
    return std::make_unique<Anonymiser>(format, locked_copy(element(), method_),
                                        locked_copy(element(), seed_));
  }

  const char* note() override { return alteration_note(Mode::kAnonymise); }

  // Under the object lock.
  VoiceMethod method_ = VoiceMethod::kResynth;
  guint64 seed_ = 0;
};

}  // namespace

GType voiceanon_element_type() { return ElementType<VoiceAnon>::get(); }

}  // namespace speechprivacy::gst
