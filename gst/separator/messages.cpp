#include "separator/messages.h"

#include <cmath>
#include <string>
#include <utility>

#include "base/timed_message.h"
#include "separator/template_file.h"

namespace speechprivacy::gst {
namespace {

auto fields_of(const Direction& direction) {
  return [=](GstStructure* fields) {
    gst_structure_set(fields, "degrees", G_TYPE_DOUBLE, direction.degrees, "delay", G_TYPE_DOUBLE,
                      direction.delay_s, "confidence", G_TYPE_DOUBLE, direction.confidence,
                      nullptr);
  };
}

auto fields_of(const NoiseVerdict& verdict) {
  // As a template file takes them.
  std::string levels;
  for (const double level_db : verdict.levels_db) {
    levels += std::to_string(std::lround(level_db));
    levels += ' ';
  }
  levels.pop_back();
  const std::string second = verdict.second_noise != nullptr ? verdict.second_noise->name : "";
  return [levels, second, noise = *verdict.noise](GstStructure* fields) {
    gst_structure_set(fields, "noise", G_TYPE_STRING, noise.name.c_str(), "method", G_TYPE_STRING,
                      name_of(noise.method), nullptr);
    if (!second.empty()) {
      gst_structure_set(fields, "second-noise", G_TYPE_STRING, second.c_str(), nullptr);
    }
    gst_structure_set(fields, "levels-db", G_TYPE_STRING, levels.c_str(), nullptr);
  };
}

}  // namespace

SeparatorObservers SeparatorMessages::observers() {
  waiting_.clear();
  const auto keep_as = [this](const char* name) {
    return [this, name](std::uint64_t position, const auto& finding) {
      waiting_.push_back({name, position, fields_of(finding)});
    };
  };
  SeparatorObservers observers;
  observers.direction = keep_as("direction");
  observers.noise = keep_as("noise-type");
  observers.mixture_change = [this](std::uint64_t position) {
    waiting_.push_back({"mixture-change", position, [](GstStructure*) {}});
  };
  return observers;
}

void SeparatorMessages::post(GstElement* element, const Timeline& timeline,
                             const GstSegment& segment) {
  for (const Waiting& message : std::exchange(waiting_, {})) {
    GstStructure* fields =
        timed_fields(message.name, timeline.time_of(message.position, false), segment);
    message.add_fields(fields);
    post_element_message(element, fields);
  }
}

}  // namespace speechprivacy::gst
