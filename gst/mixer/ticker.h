#pragma once

#include <gst/gst.h>

#include <atomic>

namespace speechprivacy::gst {

// Calls a function once a second, from the system clock's thread, while its element lives.
class Ticker {
 public:
  using Tick = void (*)(GstElement*);

  Ticker() = default;
  ~Ticker() { stop(); }
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;

  void start(GstElement* element, Tick tick) {
    g_autoptr(GstClock) clock = gst_system_clock_obtain();
    GstClockID id =
        gst_clock_new_periodic_id(clock, gst_clock_get_time(clock) + GST_SECOND, GST_SECOND);
    gst_clock_id_wait_async(id, on_time, new Target(element, tick),
                            [](gpointer target) { delete static_cast<Target*>(target); });
    replace(id);
  }

  void stop() { replace(nullptr); }

 private:
  struct Target {
    Target(GstElement* owner, Tick function) : tick(function) { g_weak_ref_init(&element, owner); }
    ~Target() { g_weak_ref_clear(&element); }

    GWeakRef element{};
    Tick tick;
  };

  static gboolean on_time(GstClock* /*clock*/, GstClockTime /*time*/, GstClockID /*id*/,
                          gpointer data) {
    auto* target = static_cast<Target*>(data);
    g_autoptr(GstElement) element = static_cast<GstElement*>(g_weak_ref_get(&target->element));
    if (element != nullptr) {
      target->tick(element);
    }
    return TRUE;
  }

  void replace(GstClockID id) {
    if (GstClockID old = id_.exchange(id)) {
      gst_clock_id_unschedule(old);
      gst_clock_id_unref(old);
    }
  }

  std::atomic<GstClockID> id_ = nullptr;
};

}  // namespace speechprivacy::gst
