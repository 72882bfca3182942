// One libFuzzer program for all targets. FUZZ_TARGET names one; without it, they are listed.

#include "fuzz/targets.h"
#include "serve/process.h"

namespace {

void (*target)(speechprivacy::fuzz::Input) = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using namespace speechprivacy;
  fuzz::Targets targets = fuzz::network_targets();
  targets.merge(fuzz::file_targets());
  const char* name = std::getenv("FUZZ_TARGET");
  if (name == nullptr) {
    for (const auto& each : targets) {
      std::puts(each.first.c_str());
    }
    std::exit(0);
  }
  target = targets.at(name);
  serve::prepare_process();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  target({data, size});
  return 0;
}
