#include <fftw3.h>

#include <mutex>
#include <stdexcept>
#include <vector>

#include "speechprivacy/spectral/complex_fft.h"
#include "speechprivacy/stream/shared_table.h"

namespace speechprivacy {
namespace {

struct DestroyPlan {
  void operator()(fftwf_plan plan) const { fftwf_destroy_plan(plan); }
};
using Plan = std::unique_ptr<fftwf_plan_s, DestroyPlan>;

// A complex transform from one array to another leaves the first as it is.
fftwf_complex* as_complex(const float* parts) {
  return reinterpret_cast<fftwf_complex*>(const_cast<float*>(parts));
}

// Any number of threads may execute a plan at once, each on arrays of its own.
struct Plans {
  explicit Plans(std::size_t size) {
    // A mutex of ours could not cover the host's other users of the planner.
    static std::once_flag planner_secured;
    std::call_once(planner_secured, fftwf_make_planner_thread_safe);

    // They only show the planner how the real arrays will be aligned.
    const std::vector<float> from(2 * size);
    const std::vector<float> to(2 * size);
    const auto plan = [&](int sign) {
      // Measured plans would differ from run to run, and the output's last bits with them.
      return Plan(fftwf_plan_dft_1d(static_cast<int>(size), as_complex(from.data()),
                                    as_complex(to.data()), sign, FFTW_ESTIMATE));
    };
    forward = plan(FFTW_FORWARD);
    inverse = plan(FFTW_BACKWARD);
    if (!forward || !inverse) {
      throw std::runtime_error("FFTW could not plan a transform");
    }
  }

  Plan forward;
  Plan inverse;
};

}  // namespace

struct ComplexFft::Backend {
  std::shared_ptr<const Plans> plans;
};

ComplexFft::ComplexFft(std::size_t size) : backend_(new Backend{shared_table<Plans>(size)}) {}

ComplexFft::~ComplexFft() = default;

void ComplexFft::forward(const float* from, float* to) {
  fftwf_execute_dft(backend_->plans->forward.get(), as_complex(from), as_complex(to));
}

void ComplexFft::inverse(const float* from, float* to) {
  fftwf_execute_dft(backend_->plans->inverse.get(), as_complex(from), as_complex(to));
}

}  // namespace speechprivacy
