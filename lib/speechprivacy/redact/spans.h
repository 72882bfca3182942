#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace speechprivacy {

// Samples from `first` up to, but not including, `end`.
struct Span {
  std::int64_t first = 0;
  std::int64_t end = 0;
};

// Disjoint spans in order, which grow as a stream is read.
class Spans {
 public:
  // Spans at most `bridge` apart become one.
  void add(Span span, std::int64_t bridge = 0) {
    while (!spans_.empty() && span.first <= spans_.back().end + bridge) {
      span = {std::min(span.first, spans_.back().first), std::max(span.end, spans_.back().end)};
      spans_.pop_back();
    }
    spans_.push_back(span);
  }

  std::span<const Span> all() const { return spans_; }

  std::span<const Span> touching(Span range) const {
    return {std::ranges::lower_bound(spans_, range.first, {}, &Span::end),
            std::ranges::upper_bound(spans_, range.end, {}, &Span::first)};
  }

 private:
  std::vector<Span> spans_;
};

}  // namespace speechprivacy
