#include "base/source_pads.h"

#include <string>

#include "base/pads.h"

namespace speechprivacy::gst {
namespace {

Ref<GstCaps> with_any_channels(Ref<GstCaps> caps) {
  caps.reset(gst_caps_make_writable(caps.release()));
  for (guint i = 0; i < gst_caps_get_size(caps.get()); ++i) {
    gst_structure_remove_fields(gst_caps_get_structure(caps.get(), i), "channels", "channel-mask",
                                nullptr);
  }
  return caps;
}

Ref<GstCaps> in_mono(Ref<GstCaps> caps) {
  caps = with_any_channels(std::move(caps));
  gst_caps_set_simple(caps.get(), "channels", G_TYPE_INT, 1, nullptr);
  return caps;
}

// In the order of the first.
Ref<GstCaps> common(const Ref<GstCaps>& first, GstCaps* second) {
  return Ref<GstCaps>(gst_caps_intersect_full(first.get(), second, GST_CAPS_INTERSECT_FIRST));
}

Ref<GstCaps> peer_caps(GstPad* pad) {
  const Ref<GstCaps> own(gst_pad_get_pad_template_caps(pad));
  return common(Ref<GstCaps>(gst_pad_peer_query_caps(pad, own.get())), own.get());
}

void set_result(GstQuery* query, const Ref<GstCaps>& caps) {
  GstCaps* filter = nullptr;
  gst_query_parse_caps(query, &filter);
  gst_query_set_caps_result(
      query, common(Ref<GstCaps>(gst_caps_ref(filter != nullptr ? filter : caps.get())), caps.get())
                 .get());
}

// Upstream takes a refused sticky event for an error, which a flush or a shutdown is not.
bool send(GstPad* pad, Ref<GstEvent> event) {
  const bool sticky = GST_EVENT_IS_STICKY(event.get());
  return gst_pad_push_event(pad, event.release()) || (sticky && is_flushing(pad));
}

}  // namespace

void SourcePads::add_templates(GstElementClass* element_class, bool separator) {
  add_pad_template(element_class, separator ? "background" : "src", GST_PAD_SRC);
  if (separator) {
    add_pad_template(element_class, "speech", GST_PAD_SRC, in_mono(supported_caps()));
  }
}

SourcePads::SourcePads(GstElement* element, GstPad* sink_pad)
    : sink_pad_(sink_pad), flows_(gst_flow_combiner_new(), gst_flow_combiner_free) {
  const bool separator = gst_element_get_pad_template(element, "speech") != nullptr;
  // A link that names no pad takes the first, which must be the one without the words.
  main_ = add_source(element, separator ? "background" : "src");
  speech_ = separator ? add_source(element, "speech") : nullptr;
}

GstPad* SourcePads::add_source(GstElement* element, const char* name) {
  GstPad* added = add_pad(element, name, this);
  gst_pad_set_query_function(added, [](GstPad* pad, GstObject*, GstQuery* query) -> gboolean {
    return owner_of<SourcePads>(pad).answer(pad, query);
  });
  gst_pad_set_event_function(added, [](GstPad* pad, GstObject*, GstEvent* event) -> gboolean {
    return owner_of<SourcePads>(pad).send_upstream(Ref<GstEvent>(event));
  });
  gst_flow_combiner_add_pad(flows_.get(), added);
  return added;
}

GstFlowReturn SourcePads::push(GstPad* pad, Ref<GstBuffer> buffer) {
  return gst_flow_combiner_update_pad_flow(flows_.get(), pad, gst_pad_push(pad, buffer.release()));
}

bool SourcePads::push_event(Ref<GstEvent> event) {
  if (GST_EVENT_TYPE(event.get()) == GST_EVENT_FLUSH_STOP ||
      GST_EVENT_TYPE(event.get()) == GST_EVENT_STREAM_START) {
    reset_flow();
  }
  if (!has_speech()) {
    return send(main_, std::move(event));
  }
  const bool taken = send(main_, adapted(event.get(), main_));
  return send(speech_, adapted(event.get(), speech_)) || taken;
}

Ref<GstEvent> SourcePads::adapted(GstEvent* event, GstPad* pad) const {
  Ref<GstEvent> own;
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS && pad == speech_) {
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event, &caps);
    own.reset(gst_event_new_caps(in_mono(Ref<GstCaps>(gst_caps_ref(caps))).get()));
  } else if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) {
    // Two streams need two ids, in upstream's group.
    const gchar* id = nullptr;
    gst_event_parse_stream_start(event, &id);
    own.reset(gst_event_new_stream_start((std::string(id) + "/" + GST_PAD_NAME(pad)).c_str()));
    if (guint group = 0; gst_event_parse_group_id(event, &group)) {
      gst_event_set_group_id(own.get(), group);
    }
    GstStreamFlags flags = GST_STREAM_FLAG_NONE;
    gst_event_parse_stream_flags(event, &flags);
    gst_event_set_stream_flags(own.get(), flags);
  } else {
    return Ref<GstEvent>(gst_event_ref(event));
  }
  gst_event_set_seqnum(own.get(), gst_event_get_seqnum(event));
  return own;
}

void SourcePads::answer_sink_caps(GstQuery* query) const {
  Ref<GstCaps> caps = peer_caps(main_);
  if (has_speech()) {
    caps = common(caps, with_any_channels(peer_caps(speech_)).get());
  }
  set_result(query, caps);
}

bool SourcePads::answer(GstPad* pad, GstQuery* query) const {
  switch (GST_QUERY_TYPE(query)) {
    case GST_QUERY_CAPS:
      set_result(query, pad == speech_ ? in_mono(peer_caps(sink_pad_)) : peer_caps(sink_pad_));
      return true;
    case GST_QUERY_LATENCY:
      if (!gst_pad_peer_query(sink_pad_, query)) {
        return false;
      }
      add_latency(query, latency_, latency_);
      return true;
    default:
      return gst_pad_query_default(pad, GST_OBJECT_PARENT(pad), query);
  }
}

bool SourcePads::send_upstream(Ref<GstEvent> event) {
  if (!has_speech() || GST_EVENT_TYPE(event.get()) != GST_EVENT_SEEK) {
    return gst_pad_push_event(sink_pad_, event.release());
  }
  // One seek comes up each branch.
  const guint32 number = gst_event_get_seqnum(event.get());
  if (last_seek_.exchange(number) == number || gst_pad_push_event(sink_pad_, event.release())) {
    return true;
  }
  last_seek_ = GST_SEQNUM_INVALID;
  return false;
}

}  // namespace speechprivacy::gst
