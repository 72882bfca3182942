#pragma once

#include <gst/gst.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "gst/harness.h"

namespace speechprivacy::test {

struct Line {
  const char* name;
  std::string description;
};

inline std::ostream& operator<<(std::ostream& stream, const Line& line) {
  return stream << line.description;
}

inline constexpr const char* kMixerAlone =
    "tee name=t t. ! m.background t. ! m.speech audiomix-bi name=m";

inline const std::vector<Line> kEveryElement{{"SpeechPrivacy", "speechprivacy seed=1"},
                                             {"Vad", "vad"},
                                             {"Background", icasep_pad("background")},
                                             {"RevMask", "revmask seed=1"},
                                             {"VoiceAnon", "voiceanon seed=1"},
                                             {"Mixer", kMixerAlone},
                                             {"Composed", kComposed}};

// The properties of our elements and pads under `root`, found by introspection so that a new one
// is tried too. Text is left out, since it names a file.
class RandomProperties {
 public:
  explicit RandomProperties(GstElement* root) { collect(G_OBJECT(root)); }
  ~RandomProperties() {
    for (Entry& entry : entries_) {
      g_value_unset(&entry.original);
    }
  }
  RandomProperties(const RandomProperties&) = delete;
  RandomProperties& operator=(const RandomProperties&) = delete;

  // Reads one, and sets it if it can be set.
  void touch_one(std::mt19937& random) const {
    const Entry& entry = entries_.at(random() % entries_.size());
    g_auto(GValue) value = G_VALUE_INIT;
    g_object_get_property(entry.object, entry.spec->name, &value);
    if (is_writable(entry.spec)) {
      choose(entry.spec, value, random);
      g_object_set_property(entry.object, entry.spec->name, &value);
    }
  }

  void restore() const {
    for (const Entry& entry : entries_) {
      if (is_writable(entry.spec)) {
        g_object_set_property(entry.object, entry.spec->name, &entry.original);
      }
    }
  }

 private:
  struct Entry {
    GObject* object;
    GParamSpec* spec;
    GValue original;
  };

  static bool is_writable(const GParamSpec* spec) { return (spec->flags & G_PARAM_WRITABLE) != 0; }

  // Half the time it is one of the ends.
  static double between(double least, double most, std::mt19937& random) {
    const double share = std::uniform_real_distribution(-0.5, 1.5)(random);
    return least + (most - least) * std::clamp(share, 0.0, 1.0);
  }

  static void choose(GParamSpec* spec, GValue& value, std::mt19937& random) {
    if (G_IS_PARAM_SPEC_ENUM(spec)) {
      const GEnumClass& choices = *G_PARAM_SPEC_ENUM(spec)->enum_class;
      g_value_set_enum(&value, choices.values[random() % choices.n_values].value);
    } else if (G_IS_PARAM_SPEC_DOUBLE(spec)) {
      const auto* range = G_PARAM_SPEC_DOUBLE(spec);
      g_value_set_double(&value, between(range->minimum, range->maximum, random));
    } else if (G_IS_PARAM_SPEC_INT(spec)) {
      const auto* range = G_PARAM_SPEC_INT(spec);
      g_value_set_int(&value, static_cast<int>(between(range->minimum, range->maximum, random)));
    } else if (G_IS_PARAM_SPEC_BOOLEAN(spec)) {
      g_value_set_boolean(&value, random() % 2 == 0);
    } else {
      // A seed of 0 would make the run differ from the last.
      g_value_set_uint64(&value, 1 + random());
    }
  }

  void collect(GObject* object) {
    guint count = 0;
    g_autofree GParamSpec** specs =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(object), &count);
    for (GParamSpec* spec : std::span(specs, count)) {
      if (g_str_has_prefix(g_type_name(spec->owner_type), "GstSpeechPrivacy") &&
          !G_IS_PARAM_SPEC_STRING(spec)) {
        entries_.push_back({object, spec, G_VALUE_INIT});
        g_object_get_property(object, spec->name, &entries_.back().original);
      }
    }
    count = GST_IS_CHILD_PROXY(object) ? gst_child_proxy_get_children_count(GST_CHILD_PROXY(object))
                                       : 0;
    for (guint index = 0; index < count; ++index) {
      g_autoptr(GObject) child = gst_child_proxy_get_child_by_index(GST_CHILD_PROXY(object), index);
      collect(child);
    }
  }

  std::vector<Entry> entries_;
};

}  // namespace speechprivacy::test
