#pragma once

#include <gst/gst.h>

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>

namespace speechprivacy::gst {

struct UnrefMiniObject {
  void operator()(void* object) const { gst_mini_object_unref(GST_MINI_OBJECT_CAST(object)); }
};

// Holds one reference to a buffer, event, caps, message, query or tag list.
template <class T>
using Ref = std::unique_ptr<T, UnrefMiniObject>;

// The bytes of a buffer, for as long as this object lives.
class Mapping {
 public:
  Mapping(GstBuffer* buffer, GstMapFlags flags) : buffer_(buffer) {
    if (!gst_buffer_map(buffer, &info_, flags)) {
      throw std::runtime_error("a buffer's memory could not be mapped");
    }
  }
  ~Mapping() { gst_buffer_unmap(buffer_, &info_); }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  std::span<std::byte> bytes() const {
    return {reinterpret_cast<std::byte*>(info_.data), info_.size};
  }

 private:
  GstBuffer* buffer_;
  GstMapInfo info_{};
};

}  // namespace speechprivacy::gst
