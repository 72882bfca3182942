// What every delayed filter owes its pipeline. A new element joins by adding a row to the table.

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <random>
#include <thread>

#include "gst/harness.h"

namespace speechprivacy::test {
namespace {

struct Subject {
  const char* name;
  std::string description;
  GstClockTime longest_latency = 200 * GST_MSECOND;
  // Whether the output has one channel, whatever the input has.
  bool mono = false;
};

std::ostream& operator<<(std::ostream& stream, const Subject& subject) {
  return stream << subject.description;
}

const std::array kSubjects{
    Subject{"Remove", "speechprivacy seed=1"},
    Subject{"Mask", "speechprivacy seed=1 mode=mask"},
    Subject{"Mute", "speechprivacy seed=1 mode=mute"},
    Subject{"Always", "speechprivacy seed=1 gate=always on-error=silence"},
    Subject{"Anonymise", "speechprivacy seed=1 mode=anonymise"},
    Subject{"Vad", "vad"},
    Subject{"VadVariance", "vad method=variance"},
    Subject{"Background", icasep_pad("background")},
    Subject{.name = "Speech", .description = icasep_pad("speech"), .mono = true},
    Subject{"BareBackground", icasep_pad("background", "scrub=false")},
    Subject{"Murmur", "revmask seed=1"},
    Subject{"Scramble", "revmask seed=1 method=scramble"},
    Subject{"Phaseless", "revmask method=phaseless reverb-ms=400"},
    Subject{"Resynth", "voiceanon seed=1"},
    Subject{"Chorus", "voiceanon method=chorus"},
    Subject{"McAdams", "voiceanon seed=1 method=mcadams"},
    Subject{"Composed", kComposed},
    Subject{"ComposedWithUnequalBranches",
            "vad ! icasep name=s seed=1 s.background ! m.background s.speech ! voiceanon seed=1 ! "
            "m.speech audiomix-bi name=m",
            420 * GST_MSECOND},
};

Signal short_talk() { return slice(scene(0, 10).mixture(), kRate, samples_in(3)); }

std::vector<GstClockTime> times_from(GstClockTime start, std::size_t samples) {
  std::vector<GstClockTime> times;
  times.reserve(samples);
  for (std::size_t i = 0; i < samples; ++i) {
    times.push_back(start + time_of(i));
  }
  return times;
}

class Contract : public testing::TestWithParam<Subject> {
 protected:
  static std::string description() { return GetParam().description; }

  static std::string fed_by(const std::string& source, const std::string& sink) {
    const bool has_last = description().contains("name=last");
    return source + " ! " + description() +
           (sink.empty() ? "" : (has_last ? " last. ! " : " ! ") + sink);
  }

  static Signal fresh_output(const Signal& input, std::size_t block = kPacket) {
    Harness fresh(description());
    fresh.push(input, 0, block);
    return fresh.finish();
  }

  std::size_t samples_out() const { return harness_.output_bytes() / sizeof(float); }

  void expect_event_after(GstEventType type, std::size_t samples) const {
    const Harness::Item* event = harness_.last_event(type);
    ASSERT_NE(event, nullptr) << gst_event_type_get_name(type);
    EXPECT_EQ(event->position, samples * sizeof(float)) << gst_event_type_get_name(type);
  }

  Harness harness_{description()};
  const Signal input_ = short_talk();
};

TEST_P(Contract, OutputDoesNotDependOnBufferSizes) {
  const Signal expected = fresh_output(input_);
  ASSERT_EQ(expected.size(), input_.size());
  for (const std::size_t block : {7, 257, 4099, 100000}) {
    EXPECT_TRUE(fresh_output(input_, block) == expected) << block;
  }
}

TEST_P(Contract, InputShorterThanTheLatencyComesOutWhole) {
  for (const std::size_t samples : {0, 1, 255, 256, 3071}) {
    EXPECT_EQ(fresh_output(slice(input_, 0, samples)).size(), samples);
  }
}

TEST_P(Contract, SamplesKeepTheirTimesFromANonZeroStart) {
  harness_.push(input_, 5 * GST_SECOND, 333);
  harness_.finish();
  EXPECT_TRUE(harness_.output_times() == times_from(5 * GST_SECOND, input_.size()));
  for (GstBuffer* buffer : harness_.buffers()) {
    EXPECT_EQ(GST_BUFFER_DURATION(buffer), time_of(gst_buffer_get_size(buffer) / sizeof(float)));
  }
  expect_event_after(GST_EVENT_EOS, input_.size());
}

TEST_P(Contract, JitterChangesTimesButNotSamples) {
  std::mt19937 random(1);
  std::vector<GstClockTime> expected;
  for (std::size_t first = 0; first < input_.size(); first += kPacket) {
    const GstClockTime time = time_of(first) + random() % (10 * GST_MSECOND);
    harness_.push(slice(input_, first, first + kPacket), time);
    std::ranges::copy(times_from(time, kPacket), std::back_inserter(expected));
  }
  EXPECT_TRUE(harness_.finish() == fresh_output(input_));
  EXPECT_TRUE(harness_.output_times() == expected);
}

TEST_P(Contract, ToleratesEmptyBuffersAndAbsentTimestamps) {
  EXPECT_EQ(harness_.push(make_buffer({}, GST_CLOCK_TIME_NONE)), GST_FLOW_OK);
  harness_.push(input_, GST_CLOCK_TIME_NONE);
  EXPECT_EQ(harness_.push(make_buffer({}, GST_CLOCK_TIME_NONE)), GST_FLOW_OK);
  EXPECT_TRUE(harness_.finish() == fresh_output(input_));
}

TEST_P(Contract, ReportedLatencyIsTheMeasuredOne) {
  for (const int rate_hz : {8000, 16000, 44100, 96000}) {
    Harness harness(description(), raw_caps("F32LE", rate_hz));
    EXPECT_FALSE(harness.messages(GST_MESSAGE_LATENCY).empty());
    gst_harness_set_upstream_latency(harness.get(), 7 * GST_MSECOND);
    std::size_t pushed = 0;
    for (; harness.output_bytes() == 0; ++pushed) {
      ASSERT_EQ(harness.push(make_buffer(Signal{0.01F}, time_of(pushed, rate_hz))), GST_FLOW_OK);
    }
    const GstClockTime measured = time_of(pushed - 1, rate_hz);
    // Each element of a line rounds its own share.
    EXPECT_LE(std::abs(GST_CLOCK_DIFF(gst_harness_query_latency(harness.get()),
                                      measured + 7 * GST_MSECOND)),
              2);
    EXPECT_LE(measured, GetParam().longest_latency);
  }
}

TEST_P(Contract, DiscontDrainsAndMarksTheFirstNewSample) {
  // In a line, an element hears of the break when the one before it lets the first new sample out.
  constexpr std::size_t kResumed = 6400;
  harness_.push(input_);
  Ref<GstBuffer> resumed = make_buffer(slice(input_, 0, kResumed), 10 * GST_SECOND);
  GST_BUFFER_FLAG_SET(resumed.get(), GST_BUFFER_FLAG_DISCONT);
  harness_.push(std::move(resumed));
  EXPECT_GE(samples_out(), input_.size());
  harness_.push(input_, 10 * GST_SECOND + time_of(kResumed));
  EXPECT_EQ(harness_.finish().size(), 2 * input_.size() + kResumed);
  for (GstBuffer* buffer : harness_.buffers()) {
    const GstClockTime time = GST_BUFFER_PTS(buffer);
    EXPECT_EQ(GST_BUFFER_IS_DISCONT(buffer), time == 0 || time == 10 * GST_SECOND) << time;
  }
}

TEST_P(Contract, EventsThatBreakTheStreamComeAfterAllItsSamples) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  std::size_t samples = 0;
  for (GstEvent* event :
       {gst_event_new_gap(GST_SECOND, GST_SECOND), gst_event_new_segment(&segment),
        gst_event_new_segment_done(GST_FORMAT_TIME, 0), gst_event_new_stream_start("next")}) {
    const GstEventType type = GST_EVENT_TYPE(event);
    harness_.push(input_, time_of(samples));
    samples += input_.size();
    EXPECT_TRUE(harness_.push(event));
    expect_event_after(type, samples);
  }
}

TEST_P(Contract, OtherEventsKeepTheirPlaceWithoutADrain) {
  harness_.push(slice(input_, 0, 1000));
  harness_.push(gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty("mark")));
  harness_.push(slice(input_, 1000, input_.size()), time_of(1000));
  expect_event_after(GST_EVENT_CUSTOM_DOWNSTREAM, 1000);
  EXPECT_TRUE(harness_.finish() == fresh_output(input_));
}

TEST_P(Contract, GapBuffersCountAsSilence) {
  Ref<GstBuffer> gap = make_buffer(input_, 0);
  GST_BUFFER_FLAG_SET(gap.get(), GST_BUFFER_FLAG_GAP);
  harness_.push(std::move(gap));
  EXPECT_TRUE(harness_.finish() == fresh_output(Signal(input_.size())));
  for (GstBuffer* buffer : harness_.buffers()) {
    EXPECT_FALSE(GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP));
  }
}

TEST_P(Contract, FlushDiscardsHeldAudioAndStartsAfresh) {
  harness_.push(input_);
  const std::size_t before = samples_out();
  harness_.flush();
  harness_.push(input_);
  const Signal output = harness_.finish();
  EXPECT_TRUE(slice(output, before, output.size()) == fresh_output(input_));
}

TEST_P(Contract, FlushKeepsStickyEventsThatWereHeld) {
  harness_.push(input_);
  harness_.push(
      gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM_STICKY, gst_structure_new_empty("mark")));
  harness_.flush();
  harness_.push(input_);
  EXPECT_NE(harness_.last_event(GST_EVENT_CUSTOM_DOWNSTREAM_STICKY), nullptr);
}

TEST_P(Contract, GoingToReadyDiscardsHeldAudio) {
  harness_.push(input_);
  const std::size_t before = samples_out();
  gst_element_set_state(harness_.element(), GST_STATE_READY);
  gst_harness_play(harness_.get());
  harness_.push(gst_event_new_stream_start("again"));
  gst_harness_set_src_caps_str(harness_.get(), raw_caps().c_str());
  harness_.push(input_);
  const Signal output = harness_.finish();
  EXPECT_TRUE(slice(output, before, output.size()) == fresh_output(input_));
}

TEST_P(Contract, NewCapsDrainInTheOldFormat) {
  harness_.push(input_);
  const std::size_t before = samples_out();
  harness_.push(gst_event_new_caps(Ref<GstCaps>(gst_caps_from_string(raw_caps().c_str())).get()));
  EXPECT_EQ(samples_out(), before) << "identical caps must not drain";
  harness_.push(gst_event_new_caps(
      Ref<GstCaps>(gst_caps_from_string(raw_caps("F32LE", 48000, 2).c_str())).get()));
  expect_event_after(GST_EVENT_CAPS, input_.size());
  harness_.push(input_);
  EXPECT_EQ(harness_.finish().size(), input_.size() + input_.size() / (GetParam().mono ? 2 : 1));
}

TEST_P(Contract, MetasStayWithTheirSamples) {
  const Ref<GstCaps> clock(gst_caps_new_empty_simple("timestamp/x-ntp"));
  constexpr GstClockTime kEpoch = 1000 * GST_SECOND;
  for (std::size_t first = 0; first < input_.size(); first += kPacket) {
    Ref<GstBuffer> buffer = make_buffer(slice(input_, first, first + kPacket), time_of(first));
    gst_buffer_add_reference_timestamp_meta(buffer.get(), clock.get(), kEpoch + time_of(first), 0);
    harness_.push(std::move(buffer));
  }
  EXPECT_EQ(harness_.finish().size(), input_.size());
  for (GstBuffer* buffer : harness_.buffers()) {
    const auto* stamp = gst_buffer_get_reference_timestamp_meta(buffer, clock.get());
    ASSERT_NE(stamp, nullptr);
    EXPECT_EQ(stamp->timestamp, kEpoch + GST_BUFFER_PTS(buffer));
  }
}

TEST_P(Contract, TakesEveryFormatRateAndChannelCount) {
  for (const char* format : {"F32LE", "S16LE", "S32LE"}) {
    for (const auto& [rate_hz, channels] :
         {std::pair{8000, 1}, {11025, 2}, {44100, 3}, {96000, 8}}) {
      Harness harness(description(), raw_caps(format, rate_hz, channels));
      const Signal values = ambience(4000UL * channels, 0.1F);
      EXPECT_EQ(harness.push(make_buffer(values, 0)), GST_FLOW_OK);
      EXPECT_EQ(harness.finish().size(), GetParam().mono ? 4000 : values.size())
          << format << rate_hz;
    }
  }
}

TEST_P(Contract, FaultySamplesLeaveNoLastingHarm) {
  std::mt19937 random(3);
  Signal garbage(samples_in(0.5));
  std::ranges::generate(garbage,
                        [&] { return std::bit_cast<float>(static_cast<std::uint32_t>(random())); });
  const Signal output = fresh_output(joined(garbage, input_));
  const Signal after = slice(output, garbage.size() + kRate, output.size());
  EXPECT_NEAR(rms_of(after), rms_of(slice(fresh_output(input_), kRate, input_.size())), 0.02);
}

TEST_P(Contract, UnsupportedCapsFailNegotiation) {
  for (const std::string& caps :
       {raw_caps("F64LE"), raw_caps("S16BE"), raw_caps("U8"), raw_caps("F32LE", 7999),
        raw_caps("F32LE", 192000), raw_caps("F32LE", kRate, 9),
        std::string("audio/x-alaw,rate=8000,channels=1"),
        std::string("audio/x-raw,format=F32LE,rate=16000,channels=2,layout=non-interleaved")}) {
    Harness harness(description());
    harness.push(gst_event_new_caps(Ref<GstCaps>(gst_caps_from_string(caps.c_str())).get()));
    EXPECT_EQ(harness.push(make_buffer(input_, 0)), GST_FLOW_NOT_NEGOTIATED) << caps;
    EXPECT_EQ(harness.output_bytes(), 0) << caps;
  }
}

TEST_P(Contract, AnUnlinkedPadReportsSoAndRecovers) {
  g_autoptr(GstPad) source = gst_pad_get_peer(harness_.get()->sinkpad);
  gst_pad_unlink(source, harness_.get()->sinkpad);
  EXPECT_EQ(harness_.push(make_buffer(input_, 0)), GST_FLOW_NOT_LINKED);
  gst_pad_link(source, harness_.get()->sinkpad);
  harness_.push(input_, time_of(input_.size()));
  harness_.finish();
  EXPECT_EQ(harness_.output_times().back(), time_of(2 * input_.size() - 1));
}

TEST_P(Contract, AnUnlinkedPadIsAnErrorEvenIfOnlyTheDrainMeetsIt) {
  EXPECT_TRUE(play(fed_by("audiotestsrc num-buffers=2", "")).contains("not-linked"));
}

TEST_P(Contract, SurvivesAFlushFromWithinItsOwnPush) {
  const GstPadProbeCallback flush = [](GstPad*, GstPadProbeInfo*, gpointer harness) {
    static_cast<Harness*>(harness)->flush();
    return GST_PAD_PROBE_REMOVE;
  };
  gst_pad_add_probe(harness_.get()->sinkpad, GST_PAD_PROBE_TYPE_BUFFER, flush, &harness_, nullptr);
  harness_.push(make_buffer(input_, 0));
  const std::size_t before = samples_out();
  harness_.push(input_);
  const Signal output = harness_.finish();
  EXPECT_TRUE(slice(output, before, output.size()) == fresh_output(input_));
}

TEST_P(Contract, UnstampedAudioFollowsOnFromAGap) {
  harness_.push(input_);
  harness_.push(gst_event_new_gap(time_of(input_.size()), GST_SECOND));
  harness_.push(input_, GST_CLOCK_TIME_NONE);
  harness_.finish();
  EXPECT_EQ(harness_.output_times().at(input_.size()), time_of(input_.size()) + GST_SECOND);
}

TEST_P(Contract, RunsFromASlowLiveSource) {
  EXPECT_EQ(play(fed_by("audiotestsrc is-live=true num-buffers=30 samplesperbuffer=160 ! " +
                            raw_caps() + " ! identity sleep-time=12000",
                        "fakesink sync=true")),
            "");
}

TEST_P(Contract, ManyStartAtOnce) {
  std::vector<std::jthread> threads;
  for (const int rate_hz : {8000, 16000, 16000, 22050, 32000, 44100, 48000, 48000}) {
    threads.emplace_back(
        [line = fed_by("audiotestsrc num-buffers=10 ! " + raw_caps("S16LE", rate_hz), "fakesink")] {
          EXPECT_EQ(play(line), "");
        });
  }
}

TEST_P(Contract, RandomBuffersAndEventsLoseNoSample) {
  std::mt19937 random(2);
  std::vector<GstClockTime> expected;
  GstClockTime time = 0;
  for (int turn = 0; turn < 300; ++turn) {
    const std::size_t samples = random() % 1500;
    Ref<GstBuffer> buffer = make_buffer(std::span(input_).subspan(random() % 9000, samples), time);
    std::ranges::copy(times_from(time, samples), std::back_inserter(expected));
    GST_BUFFER_FLAG_SET(buffer.get(), random() % 12 == 0 ? GST_BUFFER_FLAG_DISCONT : 0);
    ASSERT_EQ(harness_.push(std::move(buffer)), GST_FLOW_OK);
    time += time_of(samples) + (random() % 5 == 0 ? GST_MSECOND : 0);
    if (const auto choice = random() % 25; choice == 0) {
      harness_.push(gst_event_new_gap(time, 0));
    } else if (choice == 1) {
      harness_.push_segment();
    } else if (choice == 2) {
      harness_.push(gst_event_new_tag(gst_tag_list_new(GST_TAG_TITLE, "lobby", nullptr)));
    }
  }
  harness_.finish();
  EXPECT_TRUE(harness_.output_times() == expected);
}

INSTANTIATE_TEST_SUITE_P(Elements, Contract, testing::ValuesIn(kSubjects),
                         [](const auto& subject) { return subject.param.name; });

}  // namespace
}  // namespace speechprivacy::test
