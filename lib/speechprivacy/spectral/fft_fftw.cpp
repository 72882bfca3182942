#include <fftw3.h>
#include <hwy/aligned_allocator.h>

#include <mutex>
#include <new>
#include <stdexcept>

#include "speechprivacy/spectral/fft.h"

namespace speechprivacy {
namespace {

struct DestroyPlan {
  void operator()(fftwf_plan plan) const { fftwf_destroy_plan(plan); }
};
using Plan = std::unique_ptr<fftwf_plan_s, DestroyPlan>;

}  // namespace

struct Fft::Backend {
  std::size_t size;
  hwy::AlignedFreeUniquePtr<float[]> samples = hwy::AllocateAligned<float>(size);
  hwy::AlignedFreeUniquePtr<Bin[]> bins = hwy::AllocateAligned<Bin>(size / 2 + 1);
  Plan forward{};
  Plan inverse{};
};

Fft::Fft(std::size_t size) : backend_(new Backend{size}) {
  if (!backend_->samples || !backend_->bins) {
    throw std::bad_alloc();
  }
  // A mutex of ours could not cover the host's other users of the planner.
  static std::once_flag planner_secured;
  std::call_once(planner_secured, fftwf_make_planner_thread_safe);

  const int length = static_cast<int>(size);
  auto* bins = reinterpret_cast<fftwf_complex*>(backend_->bins.get());
  float* samples = backend_->samples.get();
  // Measured plans would differ from run to run, and the output's last bits with them.
  backend_->forward.reset(fftwf_plan_dft_r2c_1d(length, samples, bins, FFTW_ESTIMATE));
  backend_->inverse.reset(fftwf_plan_dft_c2r_1d(length, bins, samples, FFTW_ESTIMATE));
  if (!backend_->forward || !backend_->inverse) {
    throw std::runtime_error("FFTW could not plan a transform");
  }
}

Fft::~Fft() = default;

std::span<float> Fft::samples() { return {backend_->samples.get(), backend_->size}; }
std::span<Bin> Fft::bins() { return {backend_->bins.get(), backend_->size / 2 + 1}; }

void Fft::forward() { fftwf_execute(backend_->forward.get()); }
void Fft::inverse() { fftwf_execute(backend_->inverse.get()); }

}  // namespace speechprivacy
