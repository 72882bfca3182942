#include "media/converter.h"

#include <cstdint>
#include <utility>

namespace speechprivacy::media {
namespace {

constexpr const char* kProblem = "cannot convert the audio";

AudioFrame frame_like(const AVFrame& other) {
  return media::frame_like(static_cast<AVSampleFormat>(other.format), other.sample_rate,
                           other.ch_layout);
}

bool same_format(const AVFrame& a, const AVFrame& b) {
  return a.format == b.format && a.sample_rate == b.sample_rate &&
         av_channel_layout_compare(&a.ch_layout, &b.ch_layout) == 0;
}

}  // namespace

AudioFrame frame_like(AVSampleFormat format, int rate_hz, const AVChannelLayout& layout) {
  AudioFrame frame(allocated(av_frame_alloc()));
  frame->format = format;
  frame->sample_rate = rate_hz;
  check(av_channel_layout_copy(&frame->ch_layout, &layout), kProblem);
  return frame;
}

Converter::Converter(AudioFrame target)
    : target_(std::move(target)), output_(frame_like(*target_)) {}

const AVFrame& Converter::convert(const AVFrame* input) {
  if (input != nullptr && (!source_ || !same_format(*source_, *input))) {
    source_ = frame_like(*input);
    // With as many channels on both sides, each goes to its own place, whatever it is called.
    const bool remix = source_->ch_layout.nb_channels != target_->ch_layout.nb_channels;
    SwrContext* resampler = nullptr;
    check(swr_alloc_set_opts2(
              &resampler, &target_->ch_layout, static_cast<AVSampleFormat>(target_->format),
              target_->sample_rate, remix ? &source_->ch_layout : &target_->ch_layout,
              static_cast<AVSampleFormat>(source_->format), source_->sample_rate, 0, nullptr),
          kProblem);
    resampler_.reset(resampler);
    check(swr_init(resampler), kProblem);
  }
  output_->nb_samples = 0;
  if (!resampler_) {
    return *output_;
  }
  const int samples = input != nullptr ? input->nb_samples : 0;
  const int room = check(swr_get_out_samples(resampler_.get(), samples), kProblem) + 1;
  // An encoder may still hold a reference to the last output.
  if (room > capacity_ || av_frame_is_writable(output_.get()) == 0) {
    output_ = frame_like(*target_);
    output_->nb_samples = capacity_ = room;
    check(av_frame_get_buffer(output_.get(), 0), kProblem);
  }
  const auto** planes =
      input != nullptr ? const_cast<const std::uint8_t**>(input->extended_data) : nullptr;
  output_->nb_samples = check(
      swr_convert(resampler_.get(), output_->extended_data, capacity_, planes, samples), kProblem);
  return *output_;
}

void Converter::stretch(int extra, int span) {
  if (resampler_) {
    check(swr_set_compensation(resampler_.get(), extra, span), kProblem);
  }
}

}  // namespace speechprivacy::media
