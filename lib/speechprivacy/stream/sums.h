#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <type_traits>

namespace speechprivacy {

// Adds up `term(i)` in any order. Many partial sums keep the vector units from waiting for each
// other.
template <class Sum, class Term>
Sum sum_over(std::size_t count, Term term) {
  constexpr std::size_t kPartialSums = 16;
  std::array<Sum, kPartialSums> partial{};
  const std::size_t whole = count - count % kPartialSums;
  for (std::size_t first = 0; first < whole; first += kPartialSums) {
#pragma omp simd
    for (std::size_t i = 0; i < kPartialSums; ++i) {
      partial[i] += term(first + i);
    }
  }
  Sum sum = 0;
  if (whole > 0) {
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = 0; i < kPartialSums; ++i) {
      sum += partial[i];
    }
  }
  for (std::size_t i = whole; i < count; ++i) {
    sum += term(i);
  }
  return sum;
}

// `Sum` is the type that they are taken in.
template <class Sum = float>
Sum sum_of(std::span<const float> values) {
  return sum_over<Sum>(values.size(), [=](std::size_t i) { return values[i]; });
}

// `b` is at least as long as `a`.
template <class Sum = float, class Real = float>
Sum dot(std::span<const std::type_identity_t<Real>> a,
        std::span<const std::type_identity_t<Real>> b) {
  // A build with assertions then checks the lengths once, and not for every term.
  return sum_over<Sum>(a.size(), [x = a.data(), y = b.first(a.size()).data()](std::size_t i) {
    return static_cast<Sum>(x[i]) * y[i];
  });
}

}  // namespace speechprivacy
