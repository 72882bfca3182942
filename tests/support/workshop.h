#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/scratch.h"
#include "support/signals.h"

namespace speechprivacy::test {

// A fixture that runs shell commands, as a user would, in a folder of its own. The program and the
// LADSPA library are on the search paths, and `ffmpeg` prints only errors.
class Workshop : public testing::Test {
 protected:
  struct Result {
    int status = 0;
    // Standard output and standard error together.
    std::string text;
  };

  Result attempt(const std::string& command) const;
  // Expects success.
  std::string run(const std::string& command) const;
  void expect_failure(const std::string& command, const std::string& cause) const;

  void save(const std::string& name, const Signal& sound, int channels = 1) const;
  // An audio track at `kRate` in mono, with silence put in so that sample 0 is at timestamp 0.
  Signal audio_of(const std::string& name, int track = 0) const;
  std::string probe(const std::string& name, const std::string& options) const;

  bool exists(const std::string& name) const;
  std::string contents(const std::string& name) const;
  std::string path(const std::string& name) const { return folder_ / name; }

 private:
  Scratch folder_;
};

}  // namespace speechprivacy::test
