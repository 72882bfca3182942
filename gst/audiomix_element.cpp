// audiomix-bi: adds speech to a background, sample for sample, and posts Background Intactness.
//
//   gst-launch-1.0 -m filesrc location=in.wav ! wavparse ! icasep name=s
//       s.background ! m.background  s.speech ! revmask ! m.speech
//       audiomix-bi name=m ! wavenc ! filesink location=out.wav
//
// It has no thread and no latency of its own: whichever branch completes a pair sends it on.
// docs/audiomix-bi.md describes the pads and the message `background-intactness`.

#include <atomic>
#include <exception>
#include <optional>
#include <stdexcept>

#include "base/element.h"
#include "base/pads.h"
#include "base/timed_message.h"
#include "elements.h"
#include "mixer/mixed_stream.h"
#include "mixer/pairing.h"
#include "mixer/ticker.h"
#include "mixer/volume_pad.h"

#define GST_CAT_DEFAULT speechprivacy_debug

namespace speechprivacy::gst {
namespace {

constexpr int kDefaultIntervalMs = 1000;
constexpr int kLongestIntervalMs = 3'600'000;

class StreamLock {
 public:
  explicit StreamLock(GstPad* pad) : pad_(pad) { GST_PAD_STREAM_LOCK(pad_); }
  ~StreamLock() { GST_PAD_STREAM_UNLOCK(pad_); }
  StreamLock(const StreamLock&) = delete;
  StreamLock& operator=(const StreamLock&) = delete;

 private:
  GstPad* pad_;
};

class AudioMix {
 public:
  static constexpr const char* kTypeName = "GstSpeechPrivacyAudioMix";

  explicit AudioMix(GstElement* element)
      : element_(element),
        background_pad_(add_sink("background")),
        speech_pad_(add_sink("speech")),
        source_pad_(add_pad(element, "src", this)),
        pairing_(element, background_pad_, speech_pad_) {
    gst_segment_init(&segment_, GST_FORMAT_TIME);
    GST_PAD_SET_PROXY_CAPS(background_pad_);
    gst_pad_use_fixed_caps(source_pad_);
    gst_pad_set_query_function(source_pad_, answer_downstream);
    gst_pad_set_event_function(source_pad_,
                               [](GstPad* pad, GstObject*, GstEvent* event) -> gboolean {
                                 return owner_of<AudioMix>(pad).send_upstream(Ref<GstEvent>(event));
                               });
  }

  static void describe(GstElementClass* element_class) {
    set_metadata(element_class, "Speech and background mixer", "Generic/Audio",
                 "Adds speech to a background, and measures how intact the background stays");
    for (const char* name : {"background", "speech"}) {
      add_pad_template(element_class, name, GST_PAD_SINK, supported_caps(), volume_pad_type());
    }
    add_pad_template(element_class, "src", GST_PAD_SRC);
  }

  static void add_interfaces(GType type) { add_child_proxy_for_sink_pads(type); }

  static std::vector<Property<AudioMix>> properties() {
    return {field<AudioMix>(
        g_param_spec_int("interval-ms", "Interval",
                         "Audio between two background-intactness messages, or 0 for none", 0,
                         kLongestIntervalMs, kDefaultIntervalMs, kLiveProperty),
        [](AudioMix& self) -> auto& { return self.interval_ms_; })};
  }

  void stop() {
    end_watch_.stop();
    pairing_.reset();
    stream_.reset();
    flow_ = GST_FLOW_OK;
    failed_ = false;
  }

 private:
  GstPad* add_sink(const char* name) {
    GstPad* added = add_pad(element_, name, this);
    gst_pad_set_chain_function(added, [](GstPad* pad, GstObject*, GstBuffer* buffer) {
      return owner_of<AudioMix>(pad).receive(pad, Ref<GstBuffer>(buffer));
    });
    gst_pad_set_event_function(added, [](GstPad* pad, GstObject*, GstEvent* event) -> gboolean {
      return owner_of<AudioMix>(pad).handle_event(pad, Ref<GstEvent>(event));
    });
    gst_pad_set_query_function(added,
                               [](GstPad* pad, GstObject* parent, GstQuery* query) -> gboolean {
                                 return GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION &&
                                        gst_pad_query_default(pad, parent, query);
                               });
    return added;
  }

  static gboolean answer_downstream(GstPad* pad, GstObject* parent, GstQuery* query) {
    if (!gst_pad_query_default(pad, parent, query)) {
      return FALSE;
    }
    // The faster branch can wait here for the slower.
    if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY) {
      add_latency(query, 0, Branch::kMostHeld);
    }
    return TRUE;
  }

  bool send_upstream(Ref<GstEvent> event) {
    GstSeekFlags flags = GST_SEEK_FLAG_NONE;
    if (GST_EVENT_TYPE(event.get()) == GST_EVENT_SEEK) {
      gst_event_parse_seek(event.get(), nullptr, nullptr, &flags, nullptr, nullptr, nullptr,
                           nullptr);
    }
    const bool flushes = (flags & GST_SEEK_FLAG_FLUSH) != 0;
    if (flushes) {
      pairing_.set_seeking(true);
    }
    // The background goes first, because its flush is the one that unblocks downstream.
    const bool taken = gst_pad_push_event(background_pad_, gst_event_ref(event.get()));
    const bool taken_too = gst_pad_push_event(speech_pad_, event.release());
    if (flushes) {
      pairing_.set_seeking(false);
    }
    return taken || taken_too;
  }

  // An exception that left a pad function would abort the host.
  template <class Work>
  void guarded(Work work) {
    try {
      if (!failed_) {
        work();
      }
    } catch (const std::exception& error) {
      if (!failed_.exchange(true)) {
        GST_ELEMENT_ERROR(element_, STREAM, FAILED, ("Cannot mix: %s", error.what()), (nullptr));
      }
    }
  }

  // Both branches get the latest flow, since only one of them does the pushing.
  template <class Item>
  GstFlowReturn receive(GstPad* pad, Item item) {
    bool added = true;
    guarded([&] {
      added = pairing_.add(pad, std::move(item));
      if (added) {
        const StreamLock lock(source_pad_);
        while (std::optional<Pairing::Step> step = pairing_.next()) {
          send(std::move(*step));
        }
      }
    });
    return failed_ ? GST_FLOW_ERROR : (added ? flow_.load() : GST_FLOW_FLUSHING);
  }

  bool handle_event(GstPad* pad, Ref<GstEvent> event) {
    const GstEventType type = GST_EVENT_TYPE(event.get());
    if (type == GST_EVENT_FLUSH_STOP) {
      return flush(pad, std::move(event));
    }
    if (!GST_EVENT_IS_SERIALIZED(event.get())) {
      return pad == speech_pad_ || gst_pad_push_event(source_pad_, event.release());
    }
    receive(pad, std::move(event));
    // After its end a branch calls no more, so only a clock can tell that the other has stalled.
    if (type == GST_EVENT_EOS) {
      watch_for_stall();
    }
    return !failed_;
  }

  void watch_for_stall() {
    if (!pairing_.waits_after_end()) {
      end_watch_.stop();
      return;
    }
    end_watch_.start(element_, [](GstElement* element) {
      AudioMix& self = ElementType<AudioMix>::of(element);
      self.guarded([&] { self.pairing_.check_after_end(); });
    });
  }

  bool flush(GstPad* pad, Ref<GstEvent> event) {
    if (pad == speech_pad_) {
      pairing_.flush(pad);
      return true;
    }
    const StreamLock lock(source_pad_);
    std::vector<Ref<GstEvent>> held = pairing_.flush(pad);
    if (stream_) {
      stream_.emplace(StreamFormat(stream_->format()));
    }
    flow_ = GST_FLOW_OK;
    failed_ = false;
    const bool forwarded = gst_pad_push_event(source_pad_, event.release());
    for (Ref<GstEvent>& sticky : held) {
      send(std::move(sticky));
    }
    return forwarded;
  }

  void send(Pairing::Step step) {
    if (step.samples == 0) {
      send(std::move(step.background.event));
    } else if (!stream_) {
      throw std::invalid_argument("the background ended before it had a format");
    } else if (step.background.buffer || step.speech.buffer) {
      Ref<GstBuffer> mixed =
          stream_->mix(std::move(step), {volume_of(background_pad_), volume_of(speech_pad_),
                                         locked_copy(element_, interval_ms_)});
      post_measurements();
      flow_ = gst_pad_push(source_pad_, mixed.release());
    } else if (Ref<GstEvent> gap = stream_->gap_for(step)) {
      gst_pad_push_event(source_pad_, gap.release());
    }
  }

  void send(Ref<GstEvent> event) {
    const GstEventType type = GST_EVENT_TYPE(event.get());
    if (stream_ && (type == GST_EVENT_CAPS || type == GST_EVENT_SEGMENT || type == GST_EVENT_EOS)) {
      stream_->finish_interval();
      post_measurements();
    }
    if (type == GST_EVENT_CAPS) {
      GstCaps* caps = nullptr;
      gst_event_parse_caps(event.get(), &caps);
      stream_.reset();
      if (const std::optional<StreamFormat> format = parse_caps(caps)) {
        stream_.emplace(*format);
      }
    } else if (type == GST_EVENT_SEGMENT) {
      gst_event_copy_segment(event.get(), &segment_);
    } else if (type == GST_EVENT_EOS) {
      report_refusal_at_end(element_, flow_);
    }
    gst_pad_push_event(source_pad_, event.release());
  }

  void post_measurements() {
    for (const MixedStream::Measurement& each : stream_->take_measurements()) {
      GstStructure* fields = timed_fields("background-intactness", each.start, segment_);
      gst_structure_set(fields, "duration", G_TYPE_UINT64, each.duration, "intactness",
                        G_TYPE_DOUBLE, each.intactness, nullptr);
      post_element_message(element_, fields);
    }
  }

  GstElement* element_;
  GstPad* background_pad_;
  GstPad* speech_pad_;
  GstPad* source_pad_;
  Pairing pairing_;
  Ticker end_watch_;
  std::atomic<GstFlowReturn> flow_ = GST_FLOW_OK;
  std::atomic<bool> failed_ = false;
  // Under the object lock.
  int interval_ms_ = kDefaultIntervalMs;

  // Under the source pad's stream lock.
  std::optional<MixedStream> stream_;
  GstSegment segment_{};
};

}  // namespace

GType audiomix_element_type() { return ElementType<AudioMix>::get(); }

}  // namespace speechprivacy::gst
