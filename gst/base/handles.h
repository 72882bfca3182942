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

// The bytes of a buffer, for as long as this object lives. A null buffer has none.
class Mapping {
 public:
  Mapping(GstBuffer* buffer, GstMapFlags flags) : buffer_(buffer) {
    if (buffer != nullptr && !gst_buffer_map(buffer, &info_, flags)) {
      throw std::runtime_error("a buffer's memory could not be mapped");
    }
  }
  ~Mapping() {
    if (buffer_ != nullptr) {
      gst_buffer_unmap(buffer_, &info_);
    }
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  std::span<std::byte> bytes() const {
    return {reinterpret_cast<std::byte*>(info_.data), info_.size};
  }

 private:
  GstBuffer* buffer_;
  GstMapInfo info_{};
};

// Zeroed, so that no mistake can send out what the memory held before.
inline Ref<GstBuffer> make_silence(std::size_t bytes) {
  Ref<GstBuffer> buffer(gst_buffer_new_allocate(nullptr, bytes, nullptr));
  if (!buffer) {
    throw std::bad_alloc();
  }
  gst_buffer_memset(buffer.get(), 0, 0, bytes);
  return buffer;
}

// Takes the first `bytes` off `buffer`, and leaves the rest there, or null.
inline Ref<GstBuffer> cut_front(Ref<GstBuffer>& buffer, std::size_t bytes) {
  if (bytes == gst_buffer_get_size(buffer.get())) {
    return std::move(buffer);
  }
  Ref<GstBuffer> front(gst_buffer_copy_region(buffer.get(), GST_BUFFER_COPY_MEMORY, 0, bytes));
  buffer.reset(gst_buffer_copy_region(buffer.get(), GST_BUFFER_COPY_MEMORY, bytes, -1));
  return front;
}

}  // namespace speechprivacy::gst
