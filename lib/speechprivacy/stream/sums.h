#pragma once

#include <cstddef>
#include <span>

namespace speechprivacy {

// Sums that may be taken in any order, and so vectorise. `Sum` is the type they are taken in.

template <class Sum = float>
Sum sum_of(std::span<const float> values) {
  Sum sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < values.size(); ++i) {
    sum += values[i];
  }
  return sum;
}

// `b` is at least as long as `a`.
template <class Sum = float>
Sum dot(std::span<const float> a, std::span<const float> b) {
  Sum sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < a.size(); ++i) {
    sum += static_cast<Sum>(a[i]) * b[i];
  }
  return sum;
}

}  // namespace speechprivacy
