#pragma once

#include <gst/gst.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "mixer/branch.h"

namespace speechprivacy::gst {

// Pairs the samples of the mixer's two branches by their count, whichever threads deliver them.
// The background leads: the output has its events, and lasts as long as the longer branch.
class Pairing {
 public:
  // An event in `background.event`, or `samples` of each branch.
  struct Step {
    std::size_t samples = 0;
    Slice background;
    Slice speech;
  };

  Pairing(GstElement* element, GstPad* background, GstPad* speech);

  // Waits while the pad's branch is full, and returns false if a flush ends the wait. Throws
  // std::runtime_error if the other branch has stalled, and as Branch::add does.
  bool add(GstPad* pad, Ref<GstBuffer> buffer);
  bool add(GstPad* pad, Ref<GstEvent> event);

  // The caller sends each step downstream and asks again, until there is none.
  std::optional<Step> next();

  // Whether a branch has ended, and needs the other to go on.
  bool waits_after_end();
  // Throws as `add` does, if that has lasted too long.
  void check_after_end();

  // Until its flush, what a branch holds is from before the seek, and pairs with nothing.
  void set_seeking(bool seeking);

  // As in Branch.
  std::vector<Ref<GstEvent>> flush(GstPad* pad);
  void reset();

 private:
  struct Side {
    GstPad* pad;
    Branch branch;
    std::thread::id feeder;
    bool seeking = false;
  };

  Side& side_of(GstPad* pad) { return pad == background_.pad ? background_ : speech_; }
  Side& other_than(const Side& side) { return &side == &background_ ? speech_ : background_; }

  template <class Item>
  bool add_when_there_is_room(Side& side, Item item);
  std::optional<Step> find_step();
  const Side* ended_and_waiting() const;
  bool has_stalled();

  GstElement* element_;
  std::mutex mutex_;
  std::condition_variable progressed_;
  Side background_;
  Side speech_;
  std::chrono::steady_clock::time_point last_progress_;
  bool sending_ = false;
  bool has_sent_audio_ = false;
};

}  // namespace speechprivacy::gst
