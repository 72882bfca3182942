#include <gst/gst.h>

#include "base/element.h"
#include "base/speech_meta.h"
#include "elements.h"

GST_DEBUG_CATEGORY(speechprivacy_debug);

namespace {

gboolean register_elements(GstPlugin* plugin) {
  GST_DEBUG_CATEGORY_INIT(speechprivacy_debug, "speechprivacy", 0, "Speech privacy elements");
  using namespace speechprivacy::gst;
  const auto add = [&](const char* name, GType type) {
    return gst_element_register(plugin, name, GST_RANK_NONE, type);
  };
  return speech_meta_info() != nullptr && add("speechprivacy", speechprivacy_element_type()) &&
         add("vad", vad_element_type()) && add("icasep", icasep_element_type()) &&
         add("revmask", revmask_element_type()) && add("voiceanon", voiceanon_element_type()) &&
         add("audiomix-bi", audiomix_element_type());
}

}  // namespace

// The build defines PACKAGE, VERSION and BINARY_LICENCE.
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, speechprivacy,
                  "Takes the words out of live sound and leaves the scene", register_elements,
                  VERSION, BINARY_LICENCE, PACKAGE, "Unknown package origin")
