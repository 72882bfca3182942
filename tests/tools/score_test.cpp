#include <nlohmann/json.hpp>

#include "speechprivacy/score/scores.h"
#include "support/workshop.h"

namespace speechprivacy::test {
namespace {

class Score : public Workshop {
 protected:
  void SetUp() override {
    save("speech.wav", talk_.speech);
    save("background.wav", talk_.background);
    save("mixture.wav", talk_.mixture());
  }

  const Scene talk_ = scene(0, 0);
};

TEST_F(Score, PrintsTheLibrarysScores) {
  const auto scores = nlohmann::json::parse(run(
      "speechprivacy score --json --speech speech.wav --background background.wav mixture.wav"));
  const Intelligibility expected = intelligibility(talk_.speech, talk_.mixture(), kRate);
  EXPECT_NEAR(scores["stoi"].get<double>(), expected.stoi, 1e-3);
  EXPECT_NEAR(scores["estoi"].get<double>(), expected.estoi, 1e-3);
  EXPECT_NEAR(scores["bi"].get<double>(), background_intactness(talk_.background, talk_.mixture()),
              1e-3);
  EXPECT_EQ(run("speechprivacy score --speech speech.wav speech.wav"),
            "stoi  1.0000\nestoi 1.0000\n");
}

TEST_F(Score, NamesWhatDoesNotMatch) {
  run("ffmpeg -i speech.wav -ar 8000 slow.wav -t 3 short.wav");
  expect_failure("speechprivacy score --speech slow.wav mixture.wav", "8000 Hz");
  expect_failure("speechprivacy score --speech short.wav mixture.wav", "equally long");
  expect_failure("speechprivacy score --speech missing.wav mixture.wav",
                 "missing.wav: no such file");
  expect_failure("speechprivacy score mixture.wav", "--speech");
}

}  // namespace
}  // namespace speechprivacy::test
