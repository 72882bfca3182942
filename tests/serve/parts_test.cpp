// The configuration, and the parts of `serve` that can run without waiting for a clock.

#include <gtest/gtest.h>
#include <sys/socket.h>

#include <numeric>
#include <random>
#include <utility>

#include "serve/config/shard.h"
#include "serve/health/connection_limit.h"
#include "serve/relay/microphone.h"
#include "serve/relay/video_path.h"
#include "serve/rtsp/client.h"
#include "serve/rtsp/deinterleaver.h"
#include "serve/rtsp/sequencer.h"
#include "serve/support/clips.h"
#include "serve/support/process.h"

namespace speechprivacy::serve {
namespace {

constexpr const char* kLobby = "[[camera]]\nname = \"lobby\"\nurl = \"rtsp://camera/main\"\n";

Config load(const std::string& text) {
  const test::Scratch folder;
  std::ofstream(folder / "site.toml", std::ios::binary) << text;
  ConfigSource source;
  source.file = folder / "site.toml";
  return load_config(source);
}

Bytes random_bytes(std::mt19937& random, std::size_t most) {
  Bytes bytes(random() % (most + 1));
  std::ranges::generate(bytes, random);
  return bytes;
}

TrackFormat format_of(const test::Clip& clip) {
  return parse_sdp(Bytes(clip.sdp.begin(), clip.sdp.end())).tracks.at(0).format;
}

TEST(Configuration, CamerasInheritDefaultsAndSubStreamsShareThePolicy) {
  const Config config =
      load(std::string("[defaults]\nuser = 'a'\npassword = 'b'\nmode = 'mask'\n") + kLobby +
           "sub_url = 'rtsp://camera/sub'\nsensitivity = 1\n" +
           "[[camera]]\nname = 'gate'\nurl = 'RTSP://c:d@gate/'\nmode = 'mute'");
  ASSERT_EQ(config.streams.size(), 3);
  EXPECT_EQ(config.streams[0].source.login, (Login{"a", "b"}));
  EXPECT_EQ(config.streams[0].policy.privacy.mode, Mode::kMask);
  EXPECT_EQ(config.streams[1].path, "lobby/sub");
  EXPECT_EQ(config.streams[1].policy.privacy.sensitivity, 1);
  EXPECT_EQ(config.streams[1].policy, config.streams[0].policy);
  EXPECT_EQ(config.streams[2].source, (Endpoint{"rtsp://gate/", "gate:554", {"c", "d"}, ""}));
  EXPECT_EQ(config.streams[2].policy.privacy.mode, Mode::kMute);
  EXPECT_EQ(host_and_port(config.server.address, config.server.port), "127.0.0.1:8564");
}

TEST(Configuration, AFileFromWindowsMeansTheSame) {
  EXPECT_EQ(
      load("\xEF\xBB\xBF[[camera]]\r\nname = \"lobby\"\r\nurl = \"rtsp://camera/main\"").streams,
      load(kLobby).streams);
}

TEST(Configuration, FaultsAreRefusedWithFileLineAndCauseButNoPassword) {
  const std::string viewer = "[[viewer]]\nuser = 'v'\npassword = 'hunter2'\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"sensitivty = 1", "4: unknown key 'sensitivty'"},
      {"[sever]", "4: unknown key 'sever'"},
      {"[defaults]\nurl = 'rtsp://a'", "5: unknown key 'url'"},
      {"mode = 'off'", "4: mode must be one of"},
      {"sensitivity = nan", "4: sensitivity must be a number from 0 to 1"},
      {"video = 'false'", "4: video must be true or false"},
      {"video = false\naudio = false", "5: with video and audio both false"},
      {"password = 12345", "4: password must be text"},
      {"password = hunter2", "4: Error while parsing"},
      {"password = \"\\hunter2\"", "4: Error while parsing"},
      {"password = “hunter2”", "4: typographic quotes"},
      {"password = 'hunter2'\npassword_file = 'x'", "5: give either"},
      {"password_file = 'absent'", "4: password_file: cannot read"},
      {"# a\r# b\r", "4: the lines end in CR alone"},
      {"# caf\xE9", "4: this is not UTF-8"},
      {"sub_url = 'http://a:hunter2@b'", "4: sub_url: the address must start with rtsp"},
      {"sub_url = 'rtsp://a:hunter2'", "4: sub_url: the address has no valid host"},
      {kLobby, "5: another camera is already called 'lobby'"},
      {"[[camera]]\nname = 'a/b'", "5: name must start"},
      {"[[camera]]\nname = 'b'", "4: url is missing"},
      {"[server]\nport = 70000", "5: port must be a whole number"},
      {"[server]\naddress = 'lan'", "5: address: 'lan' is not an IP address"},
      {"[server]\naddress = '0.0.0.0'", "5: anyone who reaches 0.0.0.0"},
      {"[server]\ntls_key = 'k'", "4: tls_certificate is missing"},
      {"[server]\nanonymous = true\n" + viewer, "4: anonymous access would void"},
      {viewer + "cameras = ['loby']", "7: there is no camera called 'loby'"},
      {"[[viewer]]\nuser = 'v'", "4: a viewer needs a password"},
      {"[viewer]", "4: write [[viewer]]"}};
  for (const auto& [text, cause] : cases) {
    try {
      load(kLobby + text);
      ADD_FAILURE() << text;
    } catch (const std::invalid_argument& error) {
      const std::string message = error.what();
      EXPECT_TRUE(message.contains("site.toml:" + cause)) << message;
      EXPECT_FALSE(message.contains("hunter")) << message;
    }
  }
  EXPECT_THROW(load(kLobby + std::string(5 << 20, '\n')), std::invalid_argument);
  EXPECT_EQ(load(kLobby + ("[server]\naddress = '::'\n" + viewer)).accounts.size(), 1);
}

TEST(Configuration, AnyPasswordComesOutOfAnAddress) {
  std::mt19937 random(1);
  const std::string letters = "ab1@/:?#[]&= \\\"'";
  for (int round = 0; round < 500; ++round) {
    std::string password;
    std::ranges::generate_n(std::back_inserter(password), 1 + round % 9,
                            [&] { return letters[random() % letters.size()]; });
    // One that starts with digits and a slash would read as a port.
    password.insert(0, "p");
    EXPECT_EQ(parse_endpoint("rtsp://me:" + password + "@[::1]:8554/a?b=c"),
              (Endpoint{"rtsp://[::1]:8554/a?b=c", "[::1]:8554", {"me", password}, ""}));
  }
  EXPECT_EQ(parse_endpoint("rtsp://me:a%40b@c").login.password, "a@b");
  EXPECT_EQ(parse_endpoint("rtsp://me:100%@c").login.password, "100%");
  EXPECT_EQ(parse_endpoint("rtsps://c/a@b").host, "c:322");
  EXPECT_THROW(parse_endpoint("rtsp://c:554/password=a@b"), std::invalid_argument);
  EXPECT_EQ(without_addresses("cannot read RTSP://me:secret@c: why"), "cannot read RTSP://... why");
}

TEST(Shards, EachCameraHasOneAndANewShardOnlyTakes) {
  const auto owner = [](const std::string& camera, int count) {
    std::vector<int> owners;
    for (int index = 0; index < count; ++index) {
      if (Shard(std::to_string(index) + "/" + std::to_string(count)).holds(camera)) {
        owners.push_back(index);
      }
    }
    EXPECT_EQ(owners.size(), 1);
    return owners.at(0);
  };
  std::array<int, 4> loads{};
  for (int index = 0; index < 400; ++index) {
    const std::string camera = "camera" + std::to_string(index);
    ++loads.at(owner(camera, 4));
    EXPECT_TRUE(owner(camera, 4) == owner(camera, 3) || owner(camera, 4) == 3);
  }
  EXPECT_GT(std::ranges::min(loads), 70);
  for (const char* text : {"3/3", "-1/2", "1", "0/0", "1/2x", ""}) {
    EXPECT_THROW(Shard{text}, std::invalid_argument) << text;
  }
}

TEST(Packets, ComeOutOfAConnectionWholeHoweverItIsCut) {
  std::mt19937 random(2);
  const std::string message = "RTSP/1.0 200 OK\r\ncontent-length: 3\r\n\r\n$$$";
  std::vector<Bytes> sent;
  Bytes wire;
  for (int index = 0; index < 60; ++index) {
    const Bytes& packet = sent.emplace_back(random_bytes(random, index % 20 == 0 ? 65535 : 1500));
    wire.insert(wire.end(), {'$', 2, 0, 0});
    write_big_endian(wire, wire.size() - 2, 2, packet.size());
    wire.insert(wire.end(), packet.begin(), packet.end());
    wire.insert(wire.end(), message.begin(), index % 10 == 0 ? message.end() : message.begin());
  }
  Deinterleaver deinterleaver;
  std::vector<Bytes> received;
  const auto on_packet = [&](int, ByteView bytes) {
    received.emplace_back(bytes.begin(), bytes.end());
  };
  const auto on_message = [&](std::string_view text) { EXPECT_EQ(text, message); };
  for (ByteView rest = wire; !rest.empty();) {
    const std::size_t count = std::min<std::size_t>(rest.size(), 1 + random() % 700);
    std::ranges::copy(rest.first(count), deinterleaver.room().begin());
    deinterleaver.consume(count, on_packet, on_message);
    rest = rest.subspan(count);
  }
  EXPECT_EQ(received, sent);
  std::ranges::fill(deinterleaver.room(), 'A');
  EXPECT_THROW(deinterleaver.consume(deinterleaver.room().size(), on_packet, on_message),
               std::runtime_error);
}

TEST(Packets, AreOrderedAndTheirLossesCounted) {
  std::mt19937 random(3);
  std::vector<int> order(2000);
  std::iota(order.begin(), order.end(), 0);
  for (auto group = order.begin() + 5; group != order.end(); group += 5) {
    std::shuffle(group, group + 5, random);
  }
  Sequencer sequencer(0.08);
  std::uint32_t next = 0;
  int lost = 0;
  const auto sink = [&](const RtpPacket& packet, double) {
    EXPECT_EQ(packet.timestamp, next + packet.lost);
    next = packet.timestamp + 1;
    lost += packet.lost;
  };
  double time_s = 0;
  for (const int index : order) {
    RtpPacket packet;
    packet.sequence = 65000 + index;
    packet.timestamp = index;
    time_s += 0.005;
    for (int copies = index % 100 == 50 ? 0 : 1 + index % 2; copies > 0; --copies) {
      sequencer.add(packet, time_s, sink);
    }
  }
  EXPECT_EQ(next, 2000);
  EXPECT_EQ(lost, 20);
}

TEST(Packets, OfRandomBytesAreForwardedAsVideoAndSurvivedAsAudio) {
  av_log_set_level(AV_LOG_QUIET);
  std::mt19937 random(4);
  for (const char* encoding : {"H264", "H265", "JPEG"}) {
    std::size_t sent = 0;
    std::size_t forwarded = 0;
    VideoPath path({encoding, 96, 90000}, false,
                   [&](Unit&& unit) { forwarded += unit.packets.size(); });
    for (int round = 0; round < 5000; ++round) {
      Bytes bytes = random_bytes(random, 40);
      bytes.insert(bytes.begin(), 0x80 | (random() & 0x31));
      if (const auto packet = parse_rtp(bytes)) {
        path.add(*packet, round);
        ++sent;
      }
    }
    EXPECT_GT(forwarded + 20, sent) << encoding;
  }
  const std::string aac = "config=1408;sizelength=13;indexlength=3;indexdeltalength=3";
  for (const TrackFormat& format :
       std::vector<TrackFormat>{{"MPEG4-GENERIC", 97, 16000, 1, aac},
                                {"MP4A-LATM", 97, 16000, 1, "config=400028103fc0"},
                                {"MPA", 14, 90000},
                                {"OPUS", 97, 48000, 2},
                                {"L16", 97, 8000, 2}}) {
    AudioDecoder decoder(format, G726Order::kAsAnnounced);
    for (int round = 0; round < 300; ++round) {
      const Bytes bytes = random_bytes(random, 60);
      try {
        decoder.decode({.marker = true, .payload = bytes},
                       [](const AVFrame& frame) { EXPECT_GE(frame.sample_rate, kMinRateHz); });
      } catch (const std::runtime_error& error) {
        EXPECT_STREQ(error.what(), "its packets cannot be decoded");
      }
    }
  }
}

TEST(Packets, AreDecodedAgainAfterFramesThatWereRefused) {
  AudioDecoder decoder(format_of(test::aac()), G726Order::kAsAnnounced);
  const Bytes& usual = test::aac().packets.at(0).payload;
  const auto frames_in = [&](const Bytes& payload) {
    int frames = 0;
    decoder.decode({.payload = payload}, [&](const AVFrame&) { ++frames; });
    return frames;
  };
  const int frames = frames_in(usual);
  // The same frames under one header, so that they reach the codec together.
  Bytes joined{0, 16, 0, 0};
  joined.insert(joined.end(), usual.begin() + 2 + 2L * frames, usual.end());
  joined.insert(joined.end(), usual.begin() + 2 + 2L * frames, usual.end());
  write_big_endian(joined, 2, 2, (joined.size() - 4) << 3);
  for (int round = 0; round < 3; ++round) {
    EXPECT_THROW(decoder.decode({.payload = joined},
                                [](const AVFrame&) { throw std::invalid_argument("refused"); }),
                 std::invalid_argument);
  }
  EXPECT_EQ(frames_in(usual), frames);
}

TEST(Packets, OfG726ShowTheirBitOrder) {
  for (const int bits : {2, 4}) {
    for (const std::string codec : {"g726", "g726le"}) {
      BitOrder order(bits);
      const auto& packets =
          test::audio_clip(codec + " -code_size " + std::to_string(bits), 8000).packets;
      for (std::size_t index = 0; index < 8 * packets.size(); ++index) {
        order.add(packets[index % packets.size()].payload);
        ASSERT_NE(order.is_big(), codec != "g726") << codec << bits << " at " << index;
      }
      EXPECT_TRUE(order.is_big().has_value()) << codec << bits;
    }
  }
}

TEST(Headers, AChallengeMayHaveSpacesAfterItsEqualsSigns) {
  const Owned<GCancellable> stop(g_cancellable_new());
  const Endpoint camera = parse_endpoint("rtsp://admin:secret@127.0.0.1/");
  RtspClient client(camera, stop.get());
  const Message response = new_message();
  add_header(*response, GST_RTSP_HDR_WWW_AUTHENTICATE, R"(Digest realm= "gate", nonce=  "1", a= )");
  EXPECT_TRUE(client.take_challenge(*response));
}

TEST(Headers, ATransportKeepsItsChannelsWhateverElseItHolds) {
  for (const char* text :
       {"RTP/AVP/TCP;unicast;interleaved=4-5", "RTP/AVP/TCP; unicast; Interleaved=4-5; vendor=1",
        "RTP/AVP/TCP;multicast;mode=;interleaved=4-5;ttl=999;ssrc=1;ssrc=2"}) {
    const TransportSpec transport = parse_transport(text);
    ASSERT_TRUE(transport) << text;
    EXPECT_EQ(transport->interleaved.min, 4) << text;
  }
  EXPECT_FALSE(parse_transport(";unicast"));
}

TEST(ConnectionLimit, EndsAConnectionAMinuteAfterItsLastRequest) {
  std::array<int, 2> ends{};
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), 0);
  const Owned<GSocket> ours(g_socket_new_from_fd(ends[0], nullptr));
  const Owned<GSocket> theirs(g_socket_new_from_fd(ends[1], nullptr));
  ConnectionLimit limit;
  limit.note_request(ours.get(), 0);
  limit.note_request(ours.get(), 50);
  limit.tend(109);
  EXPECT_EQ(g_socket_condition_check(theirs.get(), G_IO_HUP), 0);
  limit.tend(111);
  EXPECT_EQ(g_socket_condition_check(theirs.get(), G_IO_HUP), G_IO_HUP);
}

TEST(Timeline, RunsOnWhenTheCamerasClockJumps) {
  Timeline timeline({}, 90000, 8000);
  double last_s = timeline.place_video(0, 100);
  for (std::uint32_t picture = 1; picture < 100; ++picture) {
    const double time_s =
        timeline.place_video(3600 * picture + picture / 25 * 0x6000'0000, 100 + 0.04 * picture);
    EXPECT_NEAR(time_s - std::exchange(last_s, time_s), 0.04, 1e-6);
  }
}

struct Drift {
  const char* name;
  // Packets of 20 ms in each loop, for which 192 would be right.
  int packets;
  AudioCodec output;
  bool reports;
  // Of the pictures, which only reports can reveal.
  double delay_s;
};

// Plays a camera on a jittery network, faster than real time, and returns how late each beep is.
std::vector<double> beep_errors_s(const Drift& drift, int loops) {
  const test::Clip& clip = test::audio_clip("pcm_alaw", 8000, drift.packets / 50.0);
  const TrackFormat output = choose_output(format_of(clip), drift.output);
  AudioDecoder viewer(output, G726Order::kAsAnnounced);
  std::vector<double> beeps_s;
  AudioPath path(output, {}, [&](Unit&& unit) {
    viewer.decode(
        parse_rtp(unit.packets[0].bytes).value_or(RtpPacket()), [&](const AVFrame& frame) {
          const bool is_float = frame.format != AV_SAMPLE_FMT_S16;
          for (int n = 0; n < frame.nb_samples; ++n) {
            const double value = is_float
                                     ? reinterpret_cast<float*>(frame.data[0])[n]
                                     : reinterpret_cast<std::int16_t*>(frame.data[0])[n] / 32768.0;
            const double time_s = unit.time_s + static_cast<double>(n) / frame.sample_rate;
            if (value > 0.15 && (beeps_s.empty() || time_s > beeps_s.back() + 1)) {
              beeps_s.push_back(time_s);
            }
          }
        });
  });
  Timeline timeline({}, 90000, 8000);
  Microphone microphone(format_of(clip), G726Order::kAsAnnounced, timeline);
  std::mt19937 random(5);
  std::exponential_distribution<double> jitter_s(1 / 0.02);
  std::optional<double> first_picture_s;
  std::uint32_t picture = 0;
  for (std::uint32_t index = 0; index < static_cast<std::uint32_t>(loops * drift.packets);
       ++index) {
    const double time_s = index * test::kLoopS / drift.packets;
    for (; 0.04 * picture + drift.delay_s <= time_s; ++picture) {
      const double placed_s = timeline.place_video(
          3600 * picture, 100 + 0.04 * picture + drift.delay_s + jitter_s(random));
      first_picture_s = first_picture_s.value_or(placed_s);
    }
    if (drift.reports && index % 250 == 25) {
      timeline.take(kVideo, {time_s, static_cast<std::uint32_t>(90000 * time_s)}, 100 + time_s);
      timeline.take(kAudio, {time_s, 160 * index}, 100 + time_s);
    }
    const double arrival_s = 100 + time_s + jitter_s(random);
    microphone.add({.payload_type = 8,
                    .timestamp = 160 * index,
                    .payload = clip.packets.at(index % drift.packets).payload},
                   arrival_s);
    microphone.feed(path, arrival_s, 0.15);
  }
  path.finish();
  for (std::size_t loop = 0; loop < beeps_s.size(); ++loop) {
    beeps_s[loop] -=
        first_picture_s.value_or(0) + (static_cast<double>(loop) + 0.75) * test::kLoopS;
  }
  return beeps_s;
}

TEST(Timeline, KeepsADriftingMicrophoneWithThePicture) {
  // Uncorrected, the last beep would be 400 ms off.
  constexpr int kLoops = 20;
  for (const Drift& drift : {Drift{"fast", 193, AudioCodec::kAuto, false, 0},
                             Drift{"slow, as AAC", 191, AudioCodec::kAac, false, 0},
                             Drift{"late pictures", 193, AudioCodec::kAuto, true, 0.3}}) {
    const std::vector<double> errors_s = beep_errors_s(drift, kLoops);
    EXPECT_EQ(errors_s.size(), kLoops) << drift.name;
    for (const double error_s : errors_s) {
      EXPECT_NEAR(error_s, 0, 0.04) << drift.name;
    }
  }
}

}  // namespace
}  // namespace speechprivacy::serve
