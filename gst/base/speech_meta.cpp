#include "base/speech_meta.h"

#include <algorithm>
#include <array>

namespace speechprivacy::gst {
namespace {

constexpr const char* kName = "SpeechPrivacyMeta";

// Looking a name up takes a lock that all streams share.
struct Names {
  GQuark speech = g_quark_from_static_string("speech");
  GQuark doubt = g_quark_from_static_string("doubt");
  GQuark probability = g_quark_from_static_string("probability");
};

const Names& names() {
  static const Names known;
  return known;
}

bool flag_in(const GstStructure* fields, GQuark name, bool if_absent) {
  const GValue* value = gst_structure_id_get_value(fields, name);
  return G_VALUE_HOLDS_BOOLEAN(value) ? g_value_get_boolean(value) != FALSE : if_absent;
}

GstStructure* fields_of(GstMeta* meta) {
  return gst_custom_meta_get_structure(reinterpret_cast<GstCustomMeta*>(meta));
}

}  // namespace

void SpeechMark::merge(const SpeechMark& other) {
  activity = std::max(activity, other.activity);
  probability = std::max(probability, other.probability);
}

const GstMetaInfo* speech_meta_info() {
  static const GstMetaInfo* const info = [] {
    // With any other tag, converters and resamplers would drop it.
    std::array<const gchar*, 2> tags{"audio", nullptr};
    const GstMetaInfo* known = gst_meta_get_info(kName);
    return known != nullptr
               ? known
               : gst_meta_register_custom(kName, tags.data(), nullptr, nullptr, nullptr);
  }();
  return info;
}

std::optional<SpeechMark> read_speech_meta(GstBuffer* buffer) {
  std::optional<SpeechMark> all;
  gpointer state = nullptr;
  while (GstMeta* meta =
             gst_buffer_iterate_meta_filtered(buffer, &state, speech_meta_info()->api)) {
    // A host may have made the meta. One that does not say otherwise means speech.
    const bool speech = flag_in(fields_of(meta), names().speech, true);
    const bool doubt = flag_in(fields_of(meta), names().doubt, false);
    const GValue* probability = gst_structure_id_get_value(fields_of(meta), names().probability);
    SpeechMark mark;
    mark.probability = G_VALUE_HOLDS_DOUBLE(probability) ? g_value_get_double(probability) : 0;
    mark.activity = speech ? Activity::kSpeech : (doubt ? Activity::kDoubt : Activity::kNoSpeech);
    mark.merge(all.value_or(mark));
    all = mark;
  }
  return all;
}

void add_speech_meta(GstBuffer* buffer, const std::optional<SpeechMark>& mark) {
  if (!mark) {
    return;
  }
  // clang-format off
  gst_structure_id_set(fields_of(gst_buffer_add_meta(buffer, speech_meta_info(), nullptr)),
      names().speech, G_TYPE_BOOLEAN, mark->activity == Activity::kSpeech,
      names().doubt, G_TYPE_BOOLEAN, mark->activity == Activity::kDoubt,
      names().probability, G_TYPE_DOUBLE, mark->probability,
      nullptr);
  // clang-format on
}

void merge_speech_meta(GstBuffer* buffer, GstBuffer* added) {
  std::optional<SpeechMark> own = read_speech_meta(buffer);
  const std::optional<SpeechMark> other = own ? read_speech_meta(added) : std::nullopt;
  if (!own || (other && other->activity <= own->activity)) {
    return;
  }
  while (GstMeta* meta = gst_buffer_get_meta(buffer, speech_meta_info()->api)) {
    gst_buffer_remove_meta(buffer, meta);
  }
  // Sound that no detector has judged leaves the whole unjudged.
  if (other) {
    own->merge(*other);
    add_speech_meta(buffer, own);
  }
}

}  // namespace speechprivacy::gst
