#include "separator/template_file.h"

#include <glib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace speechprivacy::gst {
namespace {

constexpr std::uintmax_t kLargestFileBytes = 1 << 16;
// Every pair of them is tried on every block.
constexpr std::size_t kMostTemplates = 64;
constexpr double kLargestLevelDb = 200;
constexpr std::array kMethodNames{"fastica", "jade", "kernel"};

void require(bool condition, const std::string& cause) {
  if (!condition) {
    throw std::invalid_argument(cause);
  }
}

void check(const GError* error) {
  require(error == nullptr, error != nullptr ? error->message : "");
}

// Without the byte order mark that Windows puts before UTF-8 and UTF-16.
std::string text_of(const std::string& path) {
  std::error_code ignored;
  require(std::filesystem::is_regular_file(path, ignored), "there is no such file");
  require(std::filesystem::file_size(path, ignored) <= kLargestFileBytes, "it is over 64 kB");
  g_autoptr(GError) error = nullptr;
  g_autofree gchar* bytes = nullptr;
  gsize size = 0;
  g_file_get_contents(path.c_str(), &bytes, &size, &error);
  check(error);
  const std::string_view start(bytes, size);
  const bool wide = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
  g_autofree gchar* text = g_convert(bytes, static_cast<gssize>(size), "UTF-8",
                                     wide ? "UTF-16" : "UTF-8", nullptr, nullptr, &error);
  require(error == nullptr, "it is neither UTF-8 nor UTF-16");
  return text + (start.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::string value_of(GKeyFile* file, const char* name, const char* key) {
  g_autoptr(GError) error = nullptr;
  g_autofree gchar* value = g_key_file_get_value(file, name, key, &error);
  check(error);
  return g_strstrip(value);
}

OctaveLevels levels_in(const std::string& text, const std::string& fault) {
  // gst-launch prints a message's levels in quotes, with a backslash before each space.
  g_auto(GStrv) words = g_strsplit_set(text.c_str(), " \t;\\\"", -1);
  OctaveLevels levels_db{};
  std::size_t count = 0;
  for (gchar** word = words; *word != nullptr; ++word) {
    if (**word != '\0') {
      gchar* end = nullptr;
      const double level_db = g_ascii_strtod(*word, &end);
      require(*end == '\0' && std::abs(level_db) <= kLargestLevelDb && count < kOctaves, fault);
      levels_db[count++] = level_db;
    }
  }
  require(count == kOctaves, fault);
  return levels_db;
}

NoiseTemplate template_named(GKeyFile* file, const char* name) {
  const std::string place = std::string("in [") + name + "], ";
  g_auto(GStrv) keys = g_key_file_get_keys(file, name, nullptr, nullptr);
  for (gchar** key = keys; *key != nullptr; ++key) {
    require(g_str_equal(*key, "method") || g_str_equal(*key, "levels-db"),
            place + *key + " is neither method nor levels-db");
  }
  const std::string wanted = value_of(file, name, "method");
  const auto* method = std::ranges::find_if(kMethodNames, [&](const char* known) {
    return g_ascii_strcasecmp(known, wanted.c_str()) == 0;
  });
  require(method != kMethodNames.end(), place + "method must be fastica, jade or kernel");
  return {
      name, static_cast<IcaMethod>(method - kMethodNames.begin()),
      levels_in(value_of(file, name, "levels-db"),
                place + "levels-db must be eight numbers from -200 to 200, with spaces between")};
}

}  // namespace

const char* name_of(IcaMethod method) { return kMethodNames.at(std::to_underlying(method)); }

std::vector<NoiseTemplate> templates_with_file(const std::string& path) try {
  const std::string text = text_of(path);
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_autoptr(GError) error = nullptr;
  g_key_file_load_from_data(file, text.data(), text.size(), G_KEY_FILE_NONE, &error);
  check(error);
  gsize count = 0;
  g_auto(GStrv) names = g_key_file_get_groups(file, &count);
  require(count > 0 && count <= kMostTemplates, "it must hold from 1 to 64 templates");
  std::vector<NoiseTemplate> templates = built_in_templates();
  for (gchar** name = names; *name != nullptr; ++name) {
    std::erase_if(templates, [&](const NoiseTemplate& known) { return known.name == *name; });
    templates.push_back(template_named(file, *name));
  }
  return templates;
} catch (const std::invalid_argument& cause) {
  g_autofree gchar* name = g_filename_display_name(path.c_str());
  throw std::invalid_argument(std::string("the noise templates in ") + name +
                              " cannot be used: " + cause.what());
}

}  // namespace speechprivacy::gst
