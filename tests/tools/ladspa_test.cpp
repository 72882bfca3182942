#include <dlfcn.h>
#include <ladspa.h>

#include <cmath>
#include <cstdlib>

#include "support/processing.h"
#include "support/workshop.h"

namespace speechprivacy::test {
namespace {

const LADSPA_Descriptor& mono_plugin() {
  const char* folder = std::getenv("TOOLS_DIR");
  void* library = folder != nullptr
                      ? dlopen((std::string(folder) + "/speechprivacy.so").c_str(), RTLD_NOW)
                      : nullptr;
  if (library == nullptr) {
    throw std::runtime_error("the LADSPA library is not in TOOLS_DIR");
  }
  return *reinterpret_cast<LADSPA_Descriptor_Function>(dlsym(library, "ladspa_descriptor"))(0);
}

TEST(Ladspa, WorksInPlaceWithAnyControlValuesAndStartsAfreshWhenActivated) {
  const LADSPA_Descriptor& plugin = mono_plugin();
  LADSPA_Handle instance = plugin.instantiate(&plugin, kRate);
  const Scene talk = scene(2, 10);
  for (float control : {NAN, -5.0F, 1e9F}) {
    Signal sound = padded(talk.mixture(), 0, kRate);
    float latency = 0;
    unsigned long port = 0;
    for (float* location : {sound.data(), sound.data(), &control, &control, &latency}) {
      plugin.connect_port(instance, port++, location);
    }
    plugin.activate(instance);
    plugin.run(instance, sound.size());
    ASSERT_EQ(latency, 3072);
    EXPECT_EQ(rms_of(slice(sound, 0, 3072)), 0);
    expect_hidden(talk.speech, slice(sound, 3072, 3072 + talk.speech.size()));
  }
  plugin.cleanup(instance);
}

TEST(Ladspa, RefusesUnsupportedRates) {
  for (const unsigned long rate_hz : {0UL, 4000UL, 192000UL, (1UL << 32) + kRate}) {
    EXPECT_EQ(mono_plugin().instantiate(&mono_plugin(), rate_hz), nullptr) << rate_hz;
  }
}

class LadspaHost : public Workshop {
 protected:
  void SetUp() override { save("in.wav", talk_.mixture()); }

  const Scene talk_ = scene(0, 20);
};

TEST_F(LadspaHost, FfmpegRemovesSpeechWithoutDelay) {
  run("ffmpeg -i in.wav -af ladspa=speechprivacy:speechprivacy_mono:latency=1 out.wav");
  const Signal output = read_sound(path("out.wav"));
  expect_hidden(talk_.speech, output);
  EXPECT_TRUE(slice(output, 8000, kRate) == slice(read_sound(path("in.wav")), 8000, kRate));
}

TEST_F(LadspaHost, FfmpegPassesControlsToTheStereoPlugin) {
  run("ffmpeg -i in.wav -af "
      "'pan=stereo|c0=c0|c1=-1*c0,ladspa=speechprivacy:speechprivacy_stereo:latency=1:c=c0=2|c1=0."
      "8' out.wav");
  const Signal output = read_sound(path("out.wav"));
  ASSERT_EQ(output.size(), 2 * talk_.speech.size());
  EXPECT_EQ(rms_of(slice(output, 2 * samples_in(1.8), 2 * samples_in(4.2))), 0);
  const Signal lead = slice(output, 2 * samples_in(0.5), 2 * samples_in(1));
  EXPECT_NEAR(share_through(channel_of(lead, 0, 2), channel_of(lead, 1, 2)), -1, 0.01);
}

TEST_F(LadspaHost, FfmpegRunsTheChorus) {
  run("ffmpeg -i in.wav -af ladspa=speechprivacy:speechprivacy_chorus:latency=1 out.wav");
  const Signal output = read_sound(path("out.wav"));
  ASSERT_EQ(output.size(), talk_.speech.size());
  EXPECT_NEAR(rms_of(output) / rms_of(talk_.mixture()), 1, 0.25);
  EXPECT_LT(std::abs(share_through(talk_.speech, output)), 0.2);
}

// A PipeWire daemon of the test's own, with no session manager, so the ports are set up by hand.
TEST_F(LadspaHost, PipeWireGivesAPrivateMicrophone) {
  run(R"(export XDG_RUNTIME_DIR=$PWD XDG_CONFIG_HOME=$PWD PIPEWIRE_RUNTIME_DIR=$PWD DISABLE_RTKIT=1
         trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
         wait_for() { for _ in $(seq 200); do "$@" >/dev/null 2>&1 && return; sleep 0.05; done; "$@"; }
         give_ports() {
           pw-cli set-param "$1" PortConfig "{ direction: $2, mode: dsp, format: { mediaType: audio,
             mediaSubtype: raw, format: F32P, rate: 48000, channels: 1, position: [ MONO ] } }" | grep Object
         }
         pipewire &
         wait_for pw-cli info 0
         pipewire -c )" EXAMPLES_DIR R"(/pipewire-private-microphone.conf &
         pw-record --target 0 -P '{ node.name = recorder }' --rate 16000 --channels 1 out.wav &
         recorder=$!
         pw-play --target 0 -P '{ node.name = talker }' in.wav &
         talker=$!
         wait_for give_ports private_microphone.capture Input
         wait_for give_ports private_microphone Output
         wait_for give_ports recorder Input
         wait_for give_ports talker Output
         wait_for pw-link private_microphone:capture_MONO recorder:input_MONO
         wait_for pw-link talker:output_MONO private_microphone.capture:input_MONO
         wait $talker; sleep 0.5; kill -INT $recorder; wait $recorder || true)");
  const Signal output = padded(read_sound(path("out.wav")), 0, 2 * samples_in(1));
  // The sound before the speech passes untouched, which shows where the recording starts.
  const Signal lead = slice(talk_.background, samples_in(0.6), samples_in(1));
  std::size_t delay = 0;
  double best = 0;
  for (std::size_t first = samples_in(0.6); first + talk_.speech.size() < output.size(); ++first) {
    if (const double match = share_through(lead, slice(output, first, first + lead.size()));
        match > best) {
      best = match;
      delay = first - samples_in(0.6);
    }
  }
  EXPECT_GT(best, 0.8);
  expect_hidden(talk_.speech, slice(output, delay, delay + talk_.speech.size()));
}

}  // namespace
}  // namespace speechprivacy::test
