// GLib's locks use the kernel directly, and its reference counts lie in code that is built without
// ThreadSanitizer, which therefore sees neither. Preloaded, this tells it of them.

#include <dlfcn.h>
#include <gst/gst.h>

extern "C" {
// Absent from the other programs that a test starts.
[[gnu::weak]] void __tsan_acquire(void* address);
[[gnu::weak]] void __tsan_release(void* address);
}

namespace {

void acquired(void* address) {
  if (__tsan_acquire != nullptr) {
    __tsan_acquire(address);
  }
}

void releasing(void* address) {
  if (__tsan_release != nullptr) {
    __tsan_release(address);
  }
}

template <auto kFunction>
auto original(const char* name) {
  static const auto found = reinterpret_cast<decltype(kFunction)>(dlsym(RTLD_NEXT, name));
  return found;
}

}  // namespace

#define ORIGINAL(function) original<function>(#function)

void g_mutex_lock(GMutex* mutex) {
  ORIGINAL(g_mutex_lock)(mutex);
  acquired(mutex);
}

gboolean g_mutex_trylock(GMutex* mutex) {
  const gboolean locked = ORIGINAL(g_mutex_trylock)(mutex);
  if (locked) {
    acquired(mutex);
  }
  return locked;
}

void g_mutex_unlock(GMutex* mutex) {
  releasing(mutex);
  ORIGINAL(g_mutex_unlock)(mutex);
}

void g_cond_wait(GCond* cond, GMutex* mutex) {
  releasing(mutex);
  ORIGINAL(g_cond_wait)(cond, mutex);
  acquired(mutex);
}

gboolean g_cond_wait_until(GCond* cond, GMutex* mutex, gint64 end_time) {
  releasing(mutex);
  const gboolean signalled = ORIGINAL(g_cond_wait_until)(cond, mutex, end_time);
  acquired(mutex);
  return signalled;
}

void g_object_unref(gpointer object) {
  releasing(object);
  if (g_atomic_int_get(&static_cast<GObject*>(object)->ref_count) == 1) {
    acquired(object);
  }
  ORIGINAL(g_object_unref)(object);
}
