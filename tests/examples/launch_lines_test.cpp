// The examples that work on files.

#include <regex>

#include "speechprivacy/score/scores.h"
#include "support/workshop.h"

namespace speechprivacy::test {
namespace {

class Example : public Workshop {
 protected:
  Example() { save("a talk.wav", talk_.mixture()); }

  Signal output_of(const std::string& script) const {
    run(script + " 'a talk.wav' out.wav");
    Signal output = read_sound(path("out.wav"));
    EXPECT_EQ(output.size(), talk_.speech.size());
    return output;
  }

  // Before anyone speaks, and after the doubt at the start.
  static Signal lead_of(const Signal& sound) {
    return slice(sound, samples_in(0.6), samples_in(1.1));
  }

  const Scene talk_ = scene(0, 10);
};

TEST_F(Example, FileAndComposedLineHideSpeechAndLeaveTheLead) {
  for (const char* script : {"file.sh", "composed.sh"}) {
    const Signal output = output_of(script);
    expect_hidden(talk_.speech, output);
    EXPECT_TRUE(lead_of(output) == lead_of(read_sound(path("a talk.wav")))) << script;
  }
}

TEST_F(Example, MicrophoneTakesAnySourceAndSink) {
  run("cp 'a talk.wav' in.wav; microphone.sh 'filesrc location=in.wav ! wavparse' 'wavenc ! "
      "filesink location=out.wav'");
  expect_hidden(talk_.speech, read_sound(path("out.wav")));
}

TEST_F(Example, SeparateWritesSceneAndWords) {
  run("separate.sh 'a talk.wav' background.wav speech.wav");
  expect_hidden(talk_.speech, read_sound(path("background.wav")));
  EXPECT_GT(share_through(talk_.speech, read_sound(path("speech.wav"))), 0.85);
}

TEST_F(Example, OrnbergsChainsTakeTheVoiceOutAndKeepTheScene) {
  save("pair.wav", interleaved({talk_.mixture(), talk_.background + -0.5F * talk_.speech}), 2);
  for (const char* script : {"ornberg-static.sh", "ornberg-gated.sh"}) {
    run(std::string(script) + " pair.wav out.wav");
    const Signal output = channel_of(read_sound(path("out.wav")), 0, 2);
    EXPECT_LT(std::abs(share_through(talk_.speech, output)), 0.3) << script;
    EXPECT_GT(rms_of(output), rms_of(talk_.speech) / 2) << script;
    EXPECT_GT(background_intactness(lead_of(talk_.background), lead_of(output)), 0.98) << script;
  }
}

TEST_F(Example, OrnbergsFallbackAddsTheShiftsToTheOriginal) {
  const Signal output = output_of("ornberg-fallback.sh");
  EXPECT_NEAR(share_through(talk_.speech, output), 0.5, 0.1);
  EXPECT_GT(rms_of(output), 0.75 * rms_of(talk_.mixture()));
}

TEST_F(Example, ThePythonHostReadsMessagesAndTheMeta) {
  const std::string text = run("messages.py 'a talk.wav'");
  for (const char* pattern :
       {R"(1\.\d\d speech-start)", R"(4\.\d\d speech-end)", R"(0\.00 background-intactness 1\.00)",
        R"([23]\.\d\d s marked as speech)"}) {
    EXPECT_TRUE(std::regex_search(text, std::regex(pattern))) << pattern << "\n" << text;
  }
  expect_failure("messages.py absent.wav", "not found");
}

}  // namespace
}  // namespace speechprivacy::test
