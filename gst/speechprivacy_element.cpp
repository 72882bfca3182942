// speechprivacy: takes the words out of live sound and leaves the scene.
//
//   gst-launch-1.0 filesrc location=in.wav ! wavparse ! speechprivacy ! wavenc !
//       filesink location=out.wav
//
// The latency is about 192 ms. docs/speechprivacy.md describes the properties, the messages
// `speech-start` and `speech-end`, and the fields of `stats`.

#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "base/delayed_filter.h"
#include "base/element.h"
#include "base/properties.h"
#include "base/speech_messages.h"
#include "elements.h"
#include "speechprivacy/detect/network.h"
#include "speechprivacy/privacy_filter.h"

namespace speechprivacy::gst {
namespace {

GType mode_type() {
  static constexpr std::array<GEnumValue, 5> kValues{{
      {std::to_underlying(Mode::kRemove), "Replace speech with background noise; keep other sounds",
       "remove"},
      {std::to_underlying(Mode::kMask), "As remove, plus a murmur that shows that people talk",
       "mask"},
      {std::to_underlying(Mode::kMute), "Silence everything while anyone speaks", "mute"},
      {std::to_underlying(Mode::kAnonymise),
       "Keep the words, and have a random pseudo-voice say them", "anonymise"},
      {},
  }};
  return enum_type("GstSpeechPrivacyMode", kValues.data());
}

GType gate_type() {
  static constexpr std::array<GEnumValue, 3> kValues{{
      {std::to_underlying(GateMode::kAuto), "Audio without speech passes untouched", "auto"},
      {std::to_underlying(GateMode::kAlways), "Treat all audio as if it held speech", "always"},
      {},
  }};
  return enum_type("GstSpeechPrivacyGate", kValues.data());
}

struct Counts {
  guint64 samples = 0;
  guint64 speech_samples = 0;
  guint64 touched_samples = 0;
  guint64 faulty_samples = 0;
  guint64 speech_segments = 0;
  double speech_probability = 0;
};

class SpeechPrivacy final : public DelayedFilter {
 public:
  static constexpr const char* kTypeName = "GstSpeechPrivacy";

  explicit SpeechPrivacy(GstElement* element)
      : DelayedFilter(element, PrivacyFilter::kNominalLatencyMs * GST_MSECOND),
        messages_(element) {}

  static void describe(GstElementClass* element_class) {
    set_metadata(element_class, "Speech privacy", "Filter/Effect/Audio",
                 "Takes the words out of live sound and leaves the scene");
    add_pad_templates(element_class);
  }

  static std::vector<Property<SpeechPrivacy>> properties() {
    using Self = SpeechPrivacy;
    const PrivacySettings defaults;
    return {
        field<Self>(g_param_spec_enum("mode", "Mode", "What takes the place of speech", mode_type(),
                                      std::to_underlying(defaults.mode), kLiveProperty),
                    [](Self& self) -> auto& { return self.settings_.mode; }),
        field<Self>(g_param_spec_enum("gate", "Gate", "When audio is processed", gate_type(),
                                      std::to_underlying(defaults.gate), kLiveProperty),
                    [](Self& self) -> auto& { return self.settings_.gate; }),
        sensitivity_property<Self>(kScrubSensitivity,
                                   [](Self& self) -> auto& { return self.settings_.sensitivity; }),
        level_property<Self>([](Self& self) -> auto& { return self.settings_.level_db; }),
        on_error_property<Self>(),
        seed_property<Self>([](Self& self) -> auto& { return self.seed_; }),
        {g_param_spec_boxed("stats", "Statistics", "Counts since the element was made",
                            GST_TYPE_STRUCTURE, kReadOnlyProperty),
         nullptr, [](Self& self, GValue* value) { g_value_take_boxed(value, self.stats()); }},
    };
  }

 private:
  std::unique_ptr<Processor> make_processor(const AudioFormat& format) override {
    applied_ = locked_copy(element(), settings_);
    return std::make_unique<PrivacyFilter>(format, applied_, locked_copy(element(), seed_),
                                           [this](const HopReport& hop) { count(hop); });
  }

  void prepare(Processor& processor) override {
    const ObjectLock lock(element());
    if (applied_ != settings_) {
      applied_ = settings_;
      static_cast<PrivacyFilter&>(processor).set_settings(applied_);
    }
  }

  void count(const HopReport& hop) {
    counts_.speech_segments += hop.speech && !messages_.speech() ? 1 : 0;
    messages_.note(hop.position, hop.speech);
    counts_.samples += hop.samples;
    counts_.speech_samples += hop.speech ? hop.samples : 0;
    counts_.touched_samples += hop.touched ? hop.samples : 0;
    counts_.faulty_samples += hop.faulty ? hop.samples : 0;
    counts_.speech_probability = hop.speech_probability;
  }

  void report(const Timeline& timeline) override {
    {
      const ObjectLock lock(element());
      published_counts_ = counts_;
    }
    messages_.post(timeline, segment());
  }

  void finish_segment(const Timeline& timeline) override { messages_.finish(timeline, segment()); }

  const char* note() override { return alteration_note(applied_.mode); }

  GstStructure* stats() const {
    const Counts& counts = published_counts_;
    // clang-format off
    return gst_structure_new("speechprivacy-stats",
        "samples", G_TYPE_UINT64, counts.samples,
        "speech-samples", G_TYPE_UINT64, counts.speech_samples,
        "touched-samples", G_TYPE_UINT64, counts.touched_samples,
        "faulty-samples", G_TYPE_UINT64, counts.faulty_samples,
        "speech-segments", G_TYPE_UINT64, counts.speech_segments,
        "speech-probability", G_TYPE_DOUBLE, counts.speech_probability,
        "errors", G_TYPE_UINT64, errors(),
        "simd", G_TYPE_STRING, simd_target_name(),
        "weights", G_TYPE_STRING, model::weights_id(),
        nullptr);
    // clang-format on
  }

  // Under the object lock.
  PrivacySettings settings_;
  guint64 seed_ = 0;
  Counts published_counts_;

  // The streaming thread's.
  PrivacySettings applied_;
  Counts counts_;
  SpeechMessages messages_;
};

}  // namespace

GType speechprivacy_element_type() { return ElementType<SpeechPrivacy>::get(); }

}  // namespace speechprivacy::gst
