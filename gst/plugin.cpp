#include <gst/gst.h>

#include "base/element.h"
#include "elements.h"

GST_DEBUG_CATEGORY(speechprivacy_debug);

namespace {

gboolean register_elements(GstPlugin* plugin) {
  GST_DEBUG_CATEGORY_INIT(speechprivacy_debug, "speechprivacy", 0, "Speech privacy elements");
  return gst_element_register(plugin, "speechprivacy", GST_RANK_NONE,
                              speechprivacy::gst::speechprivacy_element_type());
}

}  // namespace

// The build defines PACKAGE, VERSION and BINARY_LICENCE.
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, speechprivacy,
                  "Takes the words out of live sound and leaves the scene", register_elements,
                  VERSION, BINARY_LICENCE, PACKAGE, "Unknown package origin")
