// vad: marks speech for the elements after it, and leaves the audio as it is.
//
//   gst-launch-1.0 -m filesrc location=in.wav ! wavparse ! vad ! fakesink
//
// The latency is about 192 ms, or 126 ms with `method=variance`. docs/vad.md describes the
// properties, the messages and `SpeechPrivacyMeta`.

#include <array>
#include <utility>

#include "base/delayed_filter.h"
#include "base/properties.h"
#include "base/speech_messages.h"
#include "elements.h"
#include "speechprivacy/detect/detector.h"
#include "speechprivacy/privacy_filter.h"

namespace speechprivacy::gst {
namespace {

GType method_type() {
  static constexpr std::array<GEnumValue, 3> kValues{{
      {std::to_underlying(DetectorMethod::kNeural),
       "The network, which tells speech from other sounds", "neural"},
      {std::to_underlying(DetectorMethod::kVariance),
       "Variance above the noise floor: marks any loud sound, and misses faint speech", "variance"},
      {},
  }};
  return enum_type("GstSpeechPrivacyVadMethod", kValues.data());
}

class Vad final : public DelayedFilter {
 public:
  static constexpr const char* kTypeName = "GstSpeechPrivacyVad";

  explicit Vad(GstElement* element)
      : DelayedFilter(element, PrivacyFilter::kNominalLatencyMs * GST_MSECOND),
        messages_(element) {}

  static void describe(GstElementClass* element_class) {
    set_metadata(element_class, "Voice activity detector", "Filter/Analyzer/Audio",
                 "Marks speech with a meta and with messages");
    add_pad_templates(element_class);
  }

  static std::vector<Property<Vad>> properties() {
    return {
        field<Vad>(g_param_spec_enum("method", "Method", "How speech is detected", method_type(),
                                     std::to_underlying(DetectorMethod::kNeural), kStartUpProperty),
                   [](Vad& self) -> auto& { return self.method_; }),
        sensitivity_property<Vad>("Higher marks more as speech",
                                  [](Vad& self) -> auto& { return self.sensitivity_; }),
        on_error_property<Vad>(),
    };
  }

 private:
  std::unique_ptr<Processor> make_processor(const AudioFormat& format) override {
    return make_detector(locked_copy(element(), method_), format, [this](const HopReport& hop) {
      messages_.note(hop.position, hop.speech);
      mark_output(hop);
    });
  }

  void prepare(Processor& processor) override {
    static_cast<Detector&>(processor).set_sensitivity(
        static_cast<float>(locked_copy(element(), sensitivity_)));
  }

  bool marks_output() const override { return true; }
  void report(const Timeline& timeline) override { messages_.post(timeline, segment()); }
  void finish_segment(const Timeline& timeline) override { messages_.finish(timeline, segment()); }

  // Under the object lock.
  DetectorMethod method_ = DetectorMethod::kNeural;
  double sensitivity_ = kDefaultSensitivity;

  // The streaming thread's.
  SpeechMessages messages_;
};

}  // namespace

GType vad_element_type() { return ElementType<Vad>::get(); }

}  // namespace speechprivacy::gst
