#pragma once

#include <gst/gst.h>

#include <functional>
#include <string>
#include <type_traits>
#include <vector>

GST_DEBUG_CATEGORY_EXTERN(speechprivacy_debug);

namespace speechprivacy::gst {

// One GObject property of the C++ class `T`. `set` and `get` run under the object lock.
template <class T>
struct Property {
  GParamSpec* spec;
  std::function<void(T&, const GValue*)> set;
  std::function<void(T&, GValue*)> get;
};

// A property kept in the member that `member(self)` refers to: an enumeration, a floating-point
// number, a bool, an int, a guint64, or a string that is empty for null.
template <class T, class Member>
Property<T> field(GParamSpec* spec, Member member) {
  using Value = std::remove_reference_t<std::invoke_result_t<Member, T&>>;
  const auto through = [&](auto read, auto write) {
    using Stored = decltype(read(nullptr));
    return Property<T>{
        spec, [=](T& self, const GValue* value) { member(self) = static_cast<Value>(read(value)); },
        [=](T& self, GValue* value) { write(value, static_cast<Stored>(member(self))); }};
  };
  if constexpr (std::is_same_v<Value, std::string>) {
    return {spec,
            [=](T& self, const GValue* value) {
              const gchar* text = g_value_get_string(value);
              member(self) = text != nullptr ? text : "";
            },
            [=](T& self, GValue* value) {
              g_value_set_string(value, member(self).empty() ? nullptr : member(self).c_str());
            }};
  } else if constexpr (std::is_enum_v<Value>) {
    return through(g_value_get_enum, g_value_set_enum);
  } else if constexpr (std::is_floating_point_v<Value>) {
    return through(g_value_get_double, g_value_set_double);
  } else if constexpr (std::is_same_v<Value, bool>) {
    return through(g_value_get_boolean, g_value_set_boolean);
  } else if constexpr (std::is_same_v<Value, int>) {
    return through(g_value_get_int, g_value_set_int);
  } else {
    static_assert(std::is_same_v<Value, guint64>);
    return through(g_value_get_uint64, g_value_set_uint64);
  }
}

inline constexpr auto kLiveProperty = static_cast<GParamFlags>(
    G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING);
inline constexpr auto kStartUpProperty =
    static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY);
inline constexpr auto kReadOnlyProperty =
    static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);

// Registers an enumeration, once. `values` is static and ends with an empty entry.
inline GType enum_type(const char* name, const GEnumValue* values) {
  const GType known = g_type_from_name(name);
  return known != 0 ? known : g_enum_register_static(name, values);
}

class ObjectLock {
 public:
  explicit ObjectLock(GstElement* element) : element_(element) { GST_OBJECT_LOCK(element_); }
  ~ObjectLock() { GST_OBJECT_UNLOCK(element_); }
  ObjectLock(const ObjectLock&) = delete;
  ObjectLock& operator=(const ObjectLock&) = delete;

 private:
  GstElement* element_;
};

// A copy of `value`, which the element's object lock guards.
template <class Value>
Value locked_copy(GstElement* element, const Value& value) {
  const ObjectLock lock(element);
  return value;
}

inline void set_metadata(GstElementClass* element_class, const char* name, const char* category,
                         const char* purpose) {
  gst_element_class_set_static_metadata(element_class, name, category, purpose,
                                        "The speechprivacy authors");
}

// Makes a GstElement type out of the C++ class `T`, which provides:
//   static constexpr const char* kTypeName;
//   static void describe(GstElementClass*);          metadata and pad templates
//   static std::vector<Property<T>> properties();
//   explicit T(GstElement*);
//   void stop();                                     on the way from PAUSED to READY
//   static void add_interfaces(GType);               optional
template <class T>
class ElementType {
 public:
  static GType get() {
    static const GType type = [] {
      const GType made = g_type_register_static_simple(
          GST_TYPE_ELEMENT, T::kTypeName, sizeof(GstElementClass), init_class, sizeof(Instance),
          init_instance, static_cast<GTypeFlags>(0));
      if constexpr (requires { T::add_interfaces(made); }) {
        T::add_interfaces(made);
      }
      return made;
    }();
    return type;
  }

  static T& of(GstElement* element) { return *self(element); }

 private:
  // GObject runs no constructors or destructors, hence the pointer.
  struct Instance {
    GstElement element;
    T* self;
  };

  static T*& self(gpointer instance) { return static_cast<Instance*>(instance)->self; }

  static GstElementClass* parent_class() {
    return static_cast<GstElementClass*>(g_type_class_peek(GST_TYPE_ELEMENT));
  }

  static const std::vector<Property<T>>& properties() {
    static const std::vector<Property<T>> list = T::properties();
    return list;
  }

  static void init_class(gpointer klass, gpointer /*data*/) {
    auto* object_class = static_cast<GObjectClass*>(klass);
    object_class->set_property = [](GObject* object, guint id, const GValue* value, GParamSpec*) {
      const ObjectLock lock(GST_ELEMENT_CAST(object));
      properties()[id - 1].set(*self(object), value);
    };
    object_class->get_property = [](GObject* object, guint id, GValue* value, GParamSpec*) {
      const ObjectLock lock(GST_ELEMENT_CAST(object));
      properties()[id - 1].get(*self(object), value);
    };
    object_class->finalize = [](GObject* object) {
      delete self(object);
      G_OBJECT_CLASS(parent_class())->finalize(object);
    };
    for (guint id = 1; id <= properties().size(); ++id) {
      g_object_class_install_property(object_class, id, properties()[id - 1].spec);
    }

    auto* element_class = static_cast<GstElementClass*>(klass);
    element_class->change_state = [](GstElement* element, GstStateChange transition) {
      const GstStateChangeReturn result = parent_class()->change_state(element, transition);
      if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
        self(element)->stop();
      }
      return result;
    };
    T::describe(element_class);
  }

  static void init_instance(GTypeInstance* instance, gpointer /*klass*/) {
    self(instance) = new T(GST_ELEMENT_CAST(instance));
  }
};

}  // namespace speechprivacy::gst
