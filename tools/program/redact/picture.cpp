#include "redact/picture.h"

#include <cairo.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <format>
#include <memory>
#include <stdexcept>
#include <string>

namespace speechprivacy::redact {
namespace {

constexpr int kLeft = 60;
constexpr int kPlotWidth = 1100;
constexpr int kPlotHeight = 220;
constexpr int kTitleHeight = 40;
constexpr int kPanelHeight = kTitleHeight + kPlotHeight + 22;
constexpr int kWidth = kLeft + kPlotWidth + 30;
constexpr float kRangeDb = 65;
constexpr double kRowHz = 31.25;

using Colour = std::array<double, 3>;
constexpr Colour kInk{0.1, 0.1, 0.1};
constexpr Colour kSpeech{0.84, 0.15, 0.16};
constexpr Colour kSilenced{0.12, 0.3, 0.75};
constexpr Colour kSpared{0.1, 0.55, 0.2};

using Surface = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;

Surface make_surface(std::size_t width, std::size_t height) {
  Surface surface(cairo_image_surface_create(CAIRO_FORMAT_RGB24, static_cast<int>(width),
                                             static_cast<int>(height)),
                  cairo_surface_destroy);
  if (cairo_surface_status(surface.get()) != CAIRO_STATUS_SUCCESS) {
    throw std::runtime_error("cannot make a picture of that size");
  }
  return surface;
}

// From black through purple and orange to pale yellow.
std::uint32_t heat(double level) {
  constexpr std::array<Colour, 5> kStops{
      {{0, 0, 5}, {80, 20, 110}, {190, 55, 85}, {250, 140, 20}, {252, 250, 180}}};
  const double place = std::clamp(level, 0.0, 0.9999) * (kStops.size() - 1);
  const auto stop = static_cast<std::size_t>(place);
  std::uint32_t pixel = 0;
  for (std::size_t part = 0; part < 3; ++part) {
    pixel =
        pixel << 8 | static_cast<std::uint32_t>(std::lerp(
                         kStops[stop][part], kStops[stop + 1][part], place - std::floor(place)));
  }
  return pixel;
}

std::string clock_text(double seconds) {
  const auto whole = static_cast<int>(seconds);
  return whole >= 3600 ? std::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60)
                       : std::format("{}:{:02}", whole / 60, whole % 60);
}

// Draws one panel, with the plot's top left corner at the origin.
class Panel {
 public:
  Panel(cairo_t* canvas, double duration_s) : canvas_(canvas), duration_s_(duration_s) {}

  void text(double x, double y, const std::string& words, const Colour& colour = kInk) {
    cairo_set_source_rgb(canvas_, colour[0], colour[1], colour[2]);
    cairo_move_to(canvas_, x, y);
    cairo_show_text(canvas_, words.c_str());
  }

  void bars(const std::vector<Interval>& intervals, const char* name, double legend_x,
            const Colour& colour) {
    if (!intervals.empty()) {
      text(legend_x, -16, name, colour);
    }
    for (const Interval& interval : intervals) {
      cairo_rectangle(canvas_, x_of(interval.start_s), -9,
                      std::max(x_of(interval.end_s) - x_of(interval.start_s), 1.0), 7);
    }
    cairo_fill(canvas_);
  }

  void plot(const Spectrogram& spectrogram, float loudest) {
    const std::size_t rows = spectrogram.rows();
    const Surface cells =
        make_surface(std::max<std::size_t>(spectrogram.columns().size(), 1), rows);
    auto* pixels = reinterpret_cast<std::uint32_t*>(cairo_image_surface_get_data(cells.get()));
    const std::size_t stride = cairo_image_surface_get_stride(cells.get()) / sizeof *pixels;
    for (std::size_t x = 0; x < spectrogram.columns().size(); ++x) {
      for (std::size_t row = 0; row < rows; ++row) {
        const float power = spectrogram.columns()[x][row] / loudest;
        pixels[(rows - 1 - row) * stride + x] =
            heat(power > 0 ? 1 + 10 * std::log10(power) / kRangeDb : 0);
      }
    }
    cairo_surface_mark_dirty(cells.get());
    cairo_save(canvas_);
    cairo_rectangle(canvas_, 0, 0, kPlotWidth, kPlotHeight);
    cairo_clip(canvas_);
    cairo_scale(canvas_, kPlotWidth * spectrogram.column_s() / duration_s_,
                kPlotHeight / static_cast<double>(rows));
    cairo_set_source_surface(canvas_, cells.get(), 0, 0);
    cairo_paint(canvas_);
    cairo_restore(canvas_);
    axes(static_cast<double>(rows) * kRowHz / 1000);
  }

 private:
  double x_of(double seconds) const { return kPlotWidth * std::min(seconds / duration_s_, 1.0); }

  void axes(double top_khz) {
    for (int khz = 0; khz <= top_khz; khz += 2) {
      text(-48, kPlotHeight * (1 - khz / top_khz) + 4, std::to_string(khz) + " kHz");
    }
    constexpr std::array kStepsS{1,   2,   5,    10,   30,   60,    120,
                                 300, 600, 1800, 3600, 7200, 21600, 86400};
    const double step_s = *std::lower_bound(kStepsS.begin(), kStepsS.end() - 1, duration_s_ / 12);
    for (int tick = 0; tick * step_s <= duration_s_ && tick <= 12; ++tick) {
      text(x_of(tick * step_s) - 12, kPlotHeight + 18, clock_text(tick * step_s));
      cairo_rectangle(canvas_, x_of(tick * step_s), kPlotHeight, 1, 4);
      cairo_fill(canvas_);
    }
  }

  cairo_t* canvas_;
  double duration_s_;
};

float loudest_in(const Spectrogram& spectrogram) {
  float loudest = 1e-12F;
  for (const Spectrogram::Column& column : spectrogram.columns()) {
    loudest = std::max(loudest, *std::ranges::max_element(column));
  }
  return loudest;
}

}  // namespace

void write_picture(const std::filesystem::path& path, const Treatment& treatment,
                   const Record& record) {
  const Surface surface =
      make_surface(kWidth, std::max<std::size_t>(2 * record.audio.size() * kPanelHeight, 1));
  const std::unique_ptr<cairo_t, decltype(&cairo_destroy)> canvas(cairo_create(surface.get()),
                                                                  cairo_destroy);
  cairo_set_source_rgb(canvas.get(), 1, 1, 1);
  cairo_paint(canvas.get());
  cairo_set_font_size(canvas.get(), 13);
  cairo_translate(canvas.get(), kLeft, kTitleHeight);
  for (const TrackRecord& track : record.audio) {
    Panel panel(canvas.get(), std::max(track.end_s, 0.1));
    for (const auto& [name, spectrogram] :
         {std::pair{"before", track.before.get()}, {"after", track.after.get()}}) {
      panel.text(0, -16, std::format("Track {}, {}", track.index, name));
      panel.bars(track.speech, "speech", kPlotWidth - 50, kSpeech);
      panel.bars(treatment.also, "silenced by a reviewer", kPlotWidth - 220, kSilenced);
      panel.bars(treatment.keep, "spared by a reviewer", kPlotWidth - 380, kSpared);
      panel.plot(*spectrogram, loudest_in(*track.before));
      cairo_translate(canvas.get(), 0, kPanelHeight);
    }
  }
  if (const cairo_status_t status = cairo_surface_write_to_png(surface.get(), path.c_str());
      status != CAIRO_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cannot write the picture: ") +
                             cairo_status_to_string(status));
  }
}

}  // namespace speechprivacy::redact
