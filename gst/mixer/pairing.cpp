#include "mixer/pairing.h"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

#include "base/element.h"
#include "base/pads.h"

namespace speechprivacy::gst {
namespace {

using namespace std::chrono_literals;

constexpr auto kPatience = 5s;
// How soon a waiting thread notices that its pad is flushing or shutting down.
constexpr auto kPoll = 20ms;

std::runtime_error stall_of(GstPad* pad) {
  return std::runtime_error(
      std::string("the ") + GST_PAD_NAME(pad) +
      (gst_pad_is_linked(pad) ? " branch has stalled" : " pad is not linked"));
}

}  // namespace

Pairing::Pairing(GstElement* element, GstPad* background, GstPad* speech)
    : element_(element),
      background_{background, Branch(true), {}},
      speech_{speech, Branch(false), {}} {}

bool Pairing::add(GstPad* pad, Ref<GstBuffer> buffer) {
  return add_when_there_is_room(side_of(pad), std::move(buffer));
}

bool Pairing::add(GstPad* pad, Ref<GstEvent> event) {
  return add_when_there_is_room(side_of(pad), std::move(event));
}

template <class Item>
bool Pairing::add_when_there_is_room(Side& side, Item item) {
  std::unique_lock lock(mutex_);
  side.feeder = std::this_thread::get_id();
  // Events get in while a single long buffer fills the branch, since its partner may come next.
  while (std::is_same_v<Item, Ref<GstBuffer>> ? side.branch.full() : side.branch.crowded()) {
    if (is_flushing(side.pad)) {
      return false;
    }
    // A thread that feeds both pads would wait for itself.
    if (other_than(side).feeder == side.feeder || has_stalled()) {
      throw stall_of(other_than(side).pad);
    }
    progressed_.wait_for(lock, kPoll);
  }
  side.branch.add(std::move(item));
  last_progress_ = std::chrono::steady_clock::now();
  return true;
}

// Waiting for downstream is no stall, and neither is a pause.
bool Pairing::has_stalled() {
  const auto now = std::chrono::steady_clock::now();
  if (sending_ ||
      (has_sent_audio_ && locked_copy(element_, GST_STATE(element_)) != GST_STATE_PLAYING)) {
    last_progress_ = now;
  }
  return now - last_progress_ > kPatience;
}

std::optional<Pairing::Step> Pairing::next() {
  const std::scoped_lock lock(mutex_);
  std::optional<Step> step = background_.seeking || speech_.seeking ? std::nullopt : find_step();
  sending_ = step.has_value();
  if (step) {
    has_sent_audio_ = has_sent_audio_ || step->samples > 0;
    progressed_.notify_all();
  }
  return step;
}

std::optional<Pairing::Step> Pairing::find_step() {
  Branch& background = background_.branch;
  Branch& speech = speech_.branch;
  const auto speech_is_over = [&] {
    return speech.empty() && (speech.ended() || !gst_pad_is_linked(speech_.pad));
  };
  Step step;
  if (GstEvent* event = background.next_event()) {
    if (GST_EVENT_TYPE(event) != GST_EVENT_EOS || speech_is_over()) {
      step.background = background.take(0);
      return step;
    }
    step.samples = speech.next_samples();
  } else if (!background.empty()) {
    step.samples = speech_is_over() ? background.next_samples()
                                    : std::min(background.next_samples(), speech.next_samples());
    if (step.samples > 0) {
      step.background = background.take(step.samples);
    }
  }
  if (step.samples == 0) {
    return std::nullopt;
  }
  if (!speech.empty()) {
    step.speech = speech.take(step.samples);
  }
  return step;
}

// Once the speech is all used, the background goes on alone, at any pace.
const Pairing::Side* Pairing::ended_and_waiting() const {
  for (const Side* side : {&background_, &speech_}) {
    if (side->branch.ended() && !side->branch.empty()) {
      return side;
    }
  }
  return nullptr;
}

bool Pairing::waits_after_end() {
  const std::scoped_lock lock(mutex_);
  return ended_and_waiting() != nullptr;
}

void Pairing::check_after_end() {
  const std::scoped_lock lock(mutex_);
  if (const Side* ended = ended_and_waiting(); ended != nullptr && has_stalled()) {
    throw stall_of(other_than(*ended).pad);
  }
}

void Pairing::set_seeking(bool seeking) {
  const std::scoped_lock lock(mutex_);
  background_.seeking = speech_.seeking = seeking;
}

std::vector<Ref<GstEvent>> Pairing::flush(GstPad* pad) {
  const std::scoped_lock lock(mutex_);
  side_of(pad).seeking = false;
  side_of(pad).feeder = {};
  return side_of(pad).branch.flush();
}

void Pairing::reset() {
  const std::scoped_lock lock(mutex_);
  background_ = {background_.pad, Branch(true), {}};
  speech_ = {speech_.pad, Branch(false), {}};
  sending_ = has_sent_audio_ = false;
}

}  // namespace speechprivacy::gst
