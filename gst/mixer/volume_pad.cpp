#include "mixer/volume_pad.h"

#include <atomic>

#include "base/element.h"

namespace speechprivacy::gst {
namespace {

struct VolumePad {
  GstPad pad;
  double volume;
};

std::atomic_ref<double> volume(gpointer pad) {
  return std::atomic_ref(static_cast<VolumePad*>(pad)->volume);
}

void init_class(gpointer klass, gpointer /*data*/) {
  auto* object_class = static_cast<GObjectClass*>(klass);
  object_class->set_property = [](GObject* pad, guint, const GValue* value, GParamSpec*) {
    volume(pad) = g_value_get_double(value);
  };
  object_class->get_property = [](GObject* pad, guint, GValue* value, GParamSpec*) {
    g_value_set_double(value, volume(pad));
  };
  g_object_class_install_property(
      object_class, 1,
      g_param_spec_double("volume", "Volume", "Factor on this branch's samples", 0, 10, 1,
                          kLiveProperty));
}

// The pads are always there, so the list needs no lock.
void init_child_proxy(gpointer interface, gpointer /*data*/) {
  auto* proxy = static_cast<GstChildProxyInterface*>(interface);
  proxy->get_children_count = [](GstChildProxy* element) -> guint {
    return GST_ELEMENT_CAST(element)->numsinkpads;
  };
  proxy->get_child_by_index = [](GstChildProxy* element, guint index) -> GObject* {
    gpointer pad = g_list_nth_data(GST_ELEMENT_CAST(element)->sinkpads, index);
    return pad != nullptr ? static_cast<GObject*>(gst_object_ref(pad)) : nullptr;
  };
}

}  // namespace

GType volume_pad_type() {
  static const GType type = g_type_register_static_simple(
      GST_TYPE_PAD, "GstSpeechPrivacyVolumePad", sizeof(GstPadClass), init_class, sizeof(VolumePad),
      [](GTypeInstance* pad, gpointer) { volume(pad) = 1; }, static_cast<GTypeFlags>(0));
  return type;
}

double volume_of(GstPad* pad) { return volume(pad); }

void add_child_proxy_for_sink_pads(GType element_type) {
  static constexpr GInterfaceInfo kInfo{init_child_proxy, nullptr, nullptr};
  g_type_add_interface_static(element_type, GST_TYPE_CHILD_PROXY, &kInfo);
}

}  // namespace speechprivacy::gst
