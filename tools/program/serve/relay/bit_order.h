#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <utility>

#include "serve/rtsp/rtp.h"

namespace speechprivacy::serve {

// Finds the bit order of G.726 with 2 or 4 bits. There, the wrong order only reverses the codes
// within each byte: the words stay, at their level, but the detector misses some of them.
// Neighbouring codes are alike to the same degree within a byte and across a byte's edge, so the
// true order is the one in which that holds. Most sounds tell within seconds.
class BitOrder {
 public:
  explicit BitOrder(int bits) : bits_(bits) {}

  // Whether the first code is in a byte's high bits, once that is known.
  std::optional<bool> is_big() const { return is_big_; }

  void add(ByteView payload) {
    const int last = 8 / bits_ - 1;
    for (std::size_t at = 1; at < payload.size(); ++at) {
      for (const bool of_magnitudes : {false, true}) {
        const auto code = [&](std::size_t byte, int index) {
          return value_of(payload[byte] >> (bits_ * index), of_magnitudes);
        };
        double within = 0;
        for (int index = 0; index < last; ++index) {
          within += code(at, index) * code(at, index + 1) / last;
        }
        block_[0][of_magnitudes].add(within - code(at - 1, last) * code(at, 0));
        block_[1][of_magnitudes].add(within - code(at - 1, 0) * code(at, last));
      }
      if (++bytes_ % kBlockBytes == 0) {
        finish_block();
      }
    }
  }

 private:
  static constexpr std::size_t kBlockBytes = 400;
  static constexpr double kKeptPerBlock = 0.998;
  // In squared standard errors.
  static constexpr double kLargestMisfit = 9;
  static constexpr double kClearLead = 20;

  // Of values whose mean is zero if the order is right.
  struct Differences {
    double sum = 0;
    double squares = 0;

    void add(double value) {
      sum += value;
      squares += value * value;
    }
    double misfit() const { return sum * sum / (squares + 1); }
  };
  // For little and big, of the codes and of their magnitudes.
  using Evidence = std::array<std::array<Differences, 2>, 2>;

  static double misfit(const Evidence& evidence, bool big) {
    return evidence[big][0].misfit() + evidence[big][1].misfit();
  }

  // Codes are in ones' complement.
  double value_of(int bits, bool magnitude) const {
    const int code = bits & ((1 << bits_) - 1);
    const double value = (code >> (bits_ - 1) != 0 ? code - (1 << bits_) : code) + 0.5;
    return magnitude ? std::abs(value) : value;
  }

  void finish_block() {
    const Evidence block = std::exchange(block_, {});
    // A tone in step with the bytes fits neither order, and would mislead.
    if (std::min(misfit(block, false), misfit(block, true)) > kLargestMisfit) {
      return;
    }
    for (int index = 0; index < 4; ++index) {
      Differences& total = total_[index / 2][index % 2];
      total.sum = kKeptPerBlock * total.sum + block[index / 2][index % 2].sum;
      total.squares = kKeptPerBlock * total.squares + block[index / 2][index % 2].squares;
    }
    const double little = misfit(total_, false);
    const double big = misfit(total_, true);
    if (std::abs(little - big) > kClearLead && std::min(little, big) < kLargestMisfit) {
      is_big_ = big < little;
    }
  }

  int bits_;
  std::size_t bytes_ = 0;
  Evidence block_{};
  Evidence total_{};
  std::optional<bool> is_big_;
};

}  // namespace speechprivacy::serve
