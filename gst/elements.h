#pragma once

#include <gst/gst.h>

namespace speechprivacy::gst {

GType speechprivacy_element_type();
GType vad_element_type();
GType icasep_element_type();
GType revmask_element_type();
GType voiceanon_element_type();
GType audiomix_element_type();

}  // namespace speechprivacy::gst
