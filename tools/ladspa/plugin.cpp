// The LADSPA library. docs/ladspa.md describes its plugins and ports.

#include <ladspa.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <exception>
#include <memory>
#include <vector>

#include "speechprivacy/anonymise/anonymiser.h"
#include "speechprivacy/privacy_filter.h"

namespace speechprivacy {
namespace {

constexpr std::size_t kChunkSamples = 1024;
constexpr std::size_t kMostPorts = 7;

// Ports come in this order: inputs, outputs, mode and sensitivity if it has them, latency.
struct Kind {
  unsigned long id;
  const char* label;
  const char* name;
  std::size_t channels;
  bool removes_speech;
};

constexpr std::array kKinds{
    Kind{7301, "speechprivacy_mono", "Speech privacy (mono)", 1, true},
    Kind{7302, "speechprivacy_stereo", "Speech privacy (stereo)", 2, true},
    Kind{7303, "speechprivacy_chorus", "Voice disguise by three pitch shifts (keeps the words)", 1,
         false},
};

// Hosts pass on whatever their user typed, so anything is made a valid setting.
PrivacySettings settings_from(float mode, float sensitivity) {
  return {.mode = mode >= 1.5F ? Mode::kMute : (mode >= 0.5F ? Mode::kMask : Mode::kRemove),
          .sensitivity = std::isnan(sensitivity) ? 1 : std::clamp(sensitivity, 0.0F, 1.0F)};
}

class Instance {
 public:
  Instance(const Kind& kind, int rate_hz)
      : kind_(kind),
        rate_hz_(rate_hz),
        input_(kChunkSamples * kind.channels),
        output_(input_.size()) {}

  void connect(std::size_t port, LADSPA_Data* location) { ports_[port] = location; }

  // Starts afresh. After a failure the instance gives silence.
  bool restart() noexcept {
    processor_.reset();
    try {
      if (kind_.removes_speech) {
        processor_ = std::make_unique<PrivacyFilter>(
            AudioFormat{rate_hz_, static_cast<int>(kind_.channels)});
      } else {
        processor_ = std::make_unique<Anonymiser>(AudioFormat{rate_hz_, 1}, VoiceMethod::kChorus);
      }
    } catch (const std::exception&) {
      return false;
    }
    return true;
  }

  void run(std::size_t samples) {
    const std::size_t channels = kind_.channels;
    LADSPA_Data** controls = &ports_[2 * channels];
    if (processor_ && kind_.removes_speech) {
      static_cast<PrivacyFilter&>(*processor_)
          .set_settings(settings_from(*controls[0], *controls[1]));
    }
    if (LADSPA_Data* latency = controls[kind_.removes_speech ? 2 : 0];
        latency != nullptr && processor_) {
      *latency = static_cast<float>(processor_->latency_samples());
    }
    for (std::size_t first = 0; first < samples; first += kChunkSamples) {
      run_chunk(first, std::min(kChunkSamples, samples - first));
    }
  }

 private:
  // All input is read before any output is written, since a host may use one buffer for both.
  void run_chunk(std::size_t first, std::size_t samples) {
    const std::size_t channels = kind_.channels;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      for (std::size_t i = 0; i < samples; ++i) {
        input_[i * channels + channel] = ports_[channel][first + i];
      }
    }
    const auto input = std::span(input_).first(samples * channels);
    const std::size_t written = processor_ ? processor_->process(input, output_) : 0;
    // LADSPA wants a sample out for each one in, so silence fills the delay.
    const std::size_t silent = samples - written;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      LADSPA_Data* output = ports_[channels + channel] + first;
      std::fill_n(output, silent, 0.0F);
      for (std::size_t i = 0; i < written; ++i) {
        output[silent + i] = output_[i * channels + channel];
      }
    }
  }

  const Kind& kind_;
  int rate_hz_;
  std::array<LADSPA_Data*, kMostPorts> ports_{};
  std::unique_ptr<Processor> processor_;
  std::vector<float> input_;
  std::vector<float> output_;
};

LADSPA_Handle instantiate(const LADSPA_Descriptor* descriptor, unsigned long rate_hz) {
  try {
    const auto& kind = *static_cast<const Kind*>(descriptor->ImplementationData);
    auto instance =
        std::make_unique<Instance>(kind, static_cast<int>(std::min(rate_hz, kMaxRateHz + 1UL)));
    return instance->restart() ? instance.release() : nullptr;
  } catch (const std::exception&) {
    return nullptr;
  }
}

Instance& instance_of(LADSPA_Handle handle) { return *static_cast<Instance*>(handle); }

class Plugin {
 public:
  explicit Plugin(const Kind& kind) {
    for (const char* name :
         kind.channels == 1 ? std::vector{"Input"} : std::vector{"Input L", "Input R"}) {
      add_port(name, LADSPA_PORT_INPUT | LADSPA_PORT_AUDIO);
    }
    for (const char* name :
         kind.channels == 1 ? std::vector{"Output"} : std::vector{"Output L", "Output R"}) {
      add_port(name, LADSPA_PORT_OUTPUT | LADSPA_PORT_AUDIO);
    }
    if (kind.removes_speech) {
      constexpr int kBounded = LADSPA_HINT_BOUNDED_BELOW | LADSPA_HINT_BOUNDED_ABOVE;
      add_port("mode", LADSPA_PORT_INPUT | LADSPA_PORT_CONTROL,
               {kBounded | LADSPA_HINT_INTEGER | LADSPA_HINT_DEFAULT_MINIMUM, 0, 2});
      add_port("sensitivity", LADSPA_PORT_INPUT | LADSPA_PORT_CONTROL,
               {kBounded | LADSPA_HINT_DEFAULT_MIDDLE, 0, 1});
    }
    add_port("latency", LADSPA_PORT_OUTPUT | LADSPA_PORT_CONTROL);
    descriptor_ = {
        .UniqueID = kind.id,
        .Label = kind.label,
        // `run` neither allocates nor locks, but hard real time also forbids it to take longer on
        // speech than on silence.
        .Properties = 0,
        .Name = kind.name,
        .Maker = "The speechprivacy authors",
        .Copyright = BINARY_LICENCE,
        .PortCount = names_.size(),
        .PortDescriptors = roles_.data(),
        .PortNames = names_.data(),
        .PortRangeHints = hints_.data(),
        .ImplementationData = const_cast<Kind*>(&kind),
        .instantiate = instantiate,
        .connect_port = [](LADSPA_Handle handle, unsigned long port,
                           LADSPA_Data* location) { instance_of(handle).connect(port, location); },
        .activate = [](LADSPA_Handle handle) { instance_of(handle).restart(); },
        .run = [](LADSPA_Handle handle,
                  unsigned long samples) { instance_of(handle).run(samples); },
        .run_adding = nullptr,
        .set_run_adding_gain = nullptr,
        .deactivate = nullptr,
        .cleanup = [](LADSPA_Handle handle) { delete &instance_of(handle); },
    };
  }

  const LADSPA_Descriptor* descriptor() const { return &descriptor_; }

 private:
  void add_port(const char* name, LADSPA_PortDescriptor role, LADSPA_PortRangeHint hint = {}) {
    names_.push_back(name);
    roles_.push_back(role);
    hints_.push_back(hint);
  }

  std::vector<const char*> names_;
  std::vector<LADSPA_PortDescriptor> roles_;
  std::vector<LADSPA_PortRangeHint> hints_;
  LADSPA_Descriptor descriptor_{};
};

}  // namespace
}  // namespace speechprivacy

extern "C" const LADSPA_Descriptor* ladspa_descriptor(unsigned long Index) {
  using speechprivacy::kKinds;
  using speechprivacy::Plugin;
  static const std::array plugins{Plugin(kKinds[0]), Plugin(kKinds[1]), Plugin(kKinds[2])};
  return Index < plugins.size() ? plugins[Index].descriptor() : nullptr;
}
