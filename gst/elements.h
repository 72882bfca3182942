#pragma once

#include <gst/gst.h>

namespace speechprivacy::gst {

GType speechprivacy_element_type();

}  // namespace speechprivacy::gst
