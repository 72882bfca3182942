#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace speechprivacy::serve {

// One table of a TOML file. Each `read` leaves its target alone if the key is absent, and throws
// std::invalid_argument with file and line if the value is wrong. Values are never quoted.
class Section {
 public:
  Section(const toml::table& table, std::string file) : table_(table), file_(std::move(file)) {}

  bool has(const char* key) const { return table_.contains(key); }

  [[noreturn]] void refuse(const std::string& key, const std::string& cause) const {
    const toml::node* node = table_.get(key);
    const auto line = (node != nullptr ? node->source() : table_.source()).begin.line;
    throw std::invalid_argument(file_ + ":" + std::to_string(line) + ": " + cause);
  }

  // Blames `key` for what `call` throws.
  template <class Call>
  auto blame(const char* key, Call call) const {
    try {
      return call();
    } catch (const std::exception& error) {
      refuse(key, std::string(key) + ": " + error.what());
    }
  }

  void read(const char* key, std::string& value) {
    read_as(key, value, "text in double quotes");
    if (value.contains('\0')) {
      refuse(key, std::string(key) + " must not hold a zero byte");
    }
  }

  void read(const char* key, bool& value) { read_as(key, value, "true or false, without quotes"); }

  template <class Number>
  void read(const char* key, Number& value, Number lowest, Number highest) {
    if (const toml::node* node = find(key)) {
      const auto number = node->is_number() ? node->value<Number>() : std::nullopt;
      if (!number || !(*number >= lowest && *number <= highest)) {
        std::ostringstream cause;
        cause << key << " must be a " << (std::is_integral_v<Number> ? "whole " : "")
              << "number from " << lowest << " to " << highest << ", without quotes";
        refuse(key, cause.str());
      }
      value = *number;
    }
  }

  template <class Value>
  void read(const char* key, Value& value, const std::map<std::string, Value>& names) {
    if (const toml::node* node = find(key)) {
      const auto chosen = names.find(node->value_or(std::string()));
      if (chosen == names.end()) {
        std::string choices;
        for (const auto& each : names) {
          choices += (choices.empty() ? "\"" : ", \"") + each.first + "\"";
        }
        refuse(key, key + (" must be one of " + choices));
      }
      value = chosen->second;
    }
  }

  void read(const char* key, std::optional<std::vector<std::string>>& values) {
    if (const toml::node* node = find(key)) {
      if (!node->is_homogeneous(toml::node_type::string) || !node->is_array()) {
        refuse(key, key + std::string(R"( must be a list of names, such as ["lobby", "gate"])"));
      }
      values.emplace();
      for (const toml::node& each : *node->as_array()) {
        values->push_back(each.value_or(std::string()));
      }
    }
  }

  // A relative path starts at the file's folder.
  void read_path(const char* key, std::string& path) {
    read(key, path);
    if (has(key)) {
      path = std::filesystem::path(file_).parent_path() / path;
    }
  }

  std::optional<Section> table(const std::string& key) {
    const toml::node* node = find(key);
    if (node != nullptr && !node->is_table()) {
      refuse(key, "write [" + key + "], in single brackets");
    }
    return node != nullptr ? std::optional(Section(*node->as_table(), file_)) : std::nullopt;
  }

  std::vector<Section> tables(const std::string& key) {
    std::vector<Section> sections;
    if (const toml::node* node = find(key)) {
      if (!node->is_array_of_tables()) {
        refuse(key, "write [[" + key + "]], in double brackets");
      }
      for (const toml::node& each : *node->as_array()) {
        sections.emplace_back(*each.as_table(), file_);
      }
    }
    return sections;
  }

  // Call it after the last `read`.
  void refuse_unknown_keys() const {
    for (const auto& entry : table_) {
      if (const std::string key(entry.first.str()); !known_.contains(key)) {
        std::string cause = "unknown key '" + key + "'; known here:";
        for (const std::string& each : known_) {
          cause += " " + each;
        }
        refuse(key, cause);
      }
    }
  }

 private:
  const toml::node* find(const std::string& key) {
    known_.insert(key);
    return table_.get(key);
  }

  template <class Value>
  void read_as(const char* key, Value& value, const std::string& kind) {
    if (const toml::node* node = find(key)) {
      if (!node->is<Value>()) {
        refuse(key, key + (" must be " + kind));
      }
      value = node->as<Value>()->get();
    }
  }

  const toml::table& table_;
  std::string file_;
  std::set<std::string> known_;
};

}  // namespace speechprivacy::serve
