#pragma once

#include <gst/gst.h>

namespace speechprivacy::gst {

// A pad with the property `volume`.
GType volume_pad_type();

double volume_of(GstPad* pad);

// Makes an element's sink pads its children, so that gst-launch can set `speech::volume`.
void add_child_proxy_for_sink_pads(GType element_type);

}  // namespace speechprivacy::gst
