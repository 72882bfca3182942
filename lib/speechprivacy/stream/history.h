#pragma once

#include <array>
#include <cstddef>

namespace speechprivacy {

// The last `kLength` values of something, indexed by age.
template <class T, std::size_t kLength>
class History {
 public:
  History() = default;
  explicit History(const T& initial) { slots_.fill(initial); }

  // Ages everything by one, and returns the oldest value's storage as the newest.
  T& advance() {
    newest_ = newest_ + 1 == kLength ? 0 : newest_ + 1;
    return slots_[newest_];
  }

  const T& oldest() const { return slots_[slot(kLength - 1)]; }
  T& operator[](std::size_t age) { return slots_[slot(age)]; }
  const T& operator[](std::size_t age) const { return slots_[slot(age)]; }

 private:
  std::size_t slot(std::size_t age) const {
    return age > newest_ ? newest_ + kLength - age : newest_ - age;
  }

  std::array<T, kLength> slots_{};
  std::size_t newest_ = 0;
};

}  // namespace speechprivacy
