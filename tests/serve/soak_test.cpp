// The long runs behind the figures in docs/serve-figures.md. Each prints what it measured.
// SOAK_SCALE=0.1 makes them a tenth as long.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>

#include "serve/support/rig.h"

namespace speechprivacy::test {
namespace {

double scaled(double amount) {
  const char* scale = std::getenv("SOAK_SCALE");
  return amount * (scale != nullptr ? std::stod(scale) : 1);
}

double status_field(const Process& process, const std::string& name) {
  const std::string status = process.proc("status");
  return std::stod(status.substr(status.find(name + ":") + name.size() + 1));
}

double resident_mb(const Process& process) { return status_field(process, "VmRSS") / 1024; }

double cpu_s(const Process& process) {
  const std::string stat = process.proc("stat");
  std::istringstream fields(stat.substr(stat.rfind(')') + 1));
  const std::vector<std::string> values{std::istream_iterator<std::string>(fields), {}};
  return (std::stod(values.at(11)) + std::stod(values.at(12))) /
         static_cast<double>(sysconf(_SC_CLK_TCK));
}

class Soak : public Rig {
 protected:
  static Probe::Options counting() { return {.keeps_media = false}; }

  void add_streams(const ScriptedCamera& source, int count) {
    for (int index = 0; index < count; ++index) {
      add_stream("c" + std::to_string(index), source.url(), "timeout = 4");
    }
  }

  void watch_all(const Probe::Options& options) {
    for (const auto& entry : tables_) {
      watch(entry.first, options);
    }
    for (const auto& entry : probes_) {
      ASSERT_TRUE(entry.second->await_more(0)) << entry.first << entry.second->seen().end;
    }
  }
};

TEST_F(Soak, SoundStaysWithThePictureForHalfAnHour) {
  add_camera("g711-fast", {{h264(), audio_clip("pcm_alaw", 8000, 3.86)}});
  add_camera("g711-slow-unreported",
             {.tracks = {h264(), audio_clip("pcm_alaw", 8000, 3.82)}, .sends_reports = false});
  add_camera("aac-slow", {{h264(), audio_clip("aac", 48000, 179 * 1024 / 48000.0)}});
  start();
  sleep_s(3);
  std::map<std::string, std::unique_ptr<Process>> viewers;
  for (const auto& [name, table] : tables_) {
    for (const char* transport : {"tcp", "udp"}) {
      const std::string file = name + "-" + transport;
      viewers[file + "-ffmpeg.mkv"] = record_by_ffmpeg(url(name), file + "-ffmpeg.mkv", transport);
      viewers[file + "-gst.mkv"] = record_by_gstreamer(url(name), file + "-gst.mkv", transport);
    }
  }
  sleep_s(scaled(1800));
  for (const auto& entry : viewers) {
    EXPECT_TRUE(entry.second->is_running()) << entry.first << entry.second->output();
    entry.second->signal(SIGINT);
  }
  for (const auto& [file, viewer] : viewers) {
    viewer->wait();
    const std::vector<double> offsets = beep_offsets_in(file);
    EXPECT_GT(offsets.size(), scaled(1800) / kLoopS - 3) << file;
    ASSERT_FALSE(offsets.empty()) << file;
    const auto [least, most] = std::ranges::minmax(offsets);
    std::printf("%-36s %zu beeps: first %+.0f, last %+.0f, all from %+.0f to %+.0f ms\n",
                file.c_str(), offsets.size(), 1000 * offsets.front(), 1000 * offsets.back(),
                1000 * least, 1000 * most);
    std::fflush(stdout);
    EXPECT_EQ(std::ranges::count_if(offsets, [](double each) { return std::abs(each) > 0.04; }), 0)
        << file;
  }
}

TEST_F(Soak, ViewersRecoverWithinFiveSeconds) {
  const CameraScript script{{h264(), pcma()}};
  const std::vector<double> outages_s{0.5, 2, 3.5, 4.5, 7, 9.5, 12, 20, 65};
  for (std::size_t index = 0; index < 2 * outages_s.size(); ++index) {
    add_camera("c" + std::to_string(index), script, "timeout = 4");
  }
  start();
  watch_all({});
  std::vector<std::jthread> trials;
  trials.reserve(2 * outages_s.size());
  for (std::size_t index = 0; index < 2 * outages_s.size(); ++index) {
    trials.emplace_back([&, index] {
      const std::string name = "c" + std::to_string(index);
      const bool kills = index % 2 == 0;
      kills ? camera(name).power_off() : camera(name).freeze(true);
      sleep_s(outages_s[index / 2]);
      kills ? camera(name).power_on(script) : camera(name).freeze(false);
      const double back_s = steady_s();
      EXPECT_TRUE(eventually([&] {
        const Probe::Seen seen = probes_.at(name)->seen();
        return std::min(seen.latest_picture_s, seen.latest_audio_s) > back_s;
      }));
      const double took_s = steady_s() - back_s;
      std::printf("%s for %4.1f s: both tracks are back after %.1f s\n",
                  kills ? "Dead  " : "Frozen", outages_s[index / 2], took_s);
      EXPECT_LE(took_s, 5);
    });
  }
}

TEST_F(Soak, AHundredCamerasLoseNoAudioAndDoNotGrow) {
  constexpr int kCameras = 100;
  const ScriptedCamera source({.tracks = {heavy_h264(), pcma()}, .batches = true});
  add_streams(source, kCameras);
  start();
  ASSERT_TRUE(eventually([&] { return get("health") == "ok\n200"; }));
  watch_all(counting());
  const double started_s = steady_s();
  const double started_cpu_s = cpu_s(*server_);
  std::vector<double> memory_mb;
  for (int tenth = 1; tenth <= 10; ++tenth) {
    sleep_s(started_s + scaled(60) * tenth - steady_s());
    memory_mb.push_back(resident_mb(*server_));
    std::printf("%4.0f s: %.1f MB, %.0f threads\n", steady_s() - started_s, memory_mb.back(),
                status_field(*server_, "Threads"));
  }
  const double lasted_s = steady_s() - started_s;
  double least_audio_s = INFINITY;
  int flaws = 0;
  for (const auto& [name, probe] : probes_) {
    const Probe::Seen seen = probe->seen();
    flaws += seen.lost_packets + seen.audio_gaps + (seen.end.empty() ? 0 : 1);
    // Filtered audio, so that silence in place of the camera's would not count.
    least_audio_s = std::min({least_audio_s, seen.audio_s, metric("audio_seconds_total", name)});
  }
  std::printf(
      "At least %.1f s of audio each in %.1f s, %d gaps or losses, %.1f CPU s an hour each\n",
      least_audio_s, lasted_s, flaws,
      (cpu_s(*server_) - started_cpu_s) * 3600 / (steady_s() - started_s) / kCameras);
  EXPECT_EQ(flaws, 0);
  EXPECT_GT(least_audio_s, lasted_s - 0.5);
  EXPECT_EQ(source.connections, kCameras);
  EXPECT_FALSE(server_->output().contains("with silence"));
  EXPECT_LT(memory_mb.back(), 10 * kCameras);
  EXPECT_LT(memory_mb.back(), 1.03 * memory_mb[4]);
}

TEST_F(Soak, RandomFaultsLetNoSpeechOutAndLeaveOthersAlone) {
  constexpr int kVictims = 10;
  const std::vector<const Clip*> videos{&h264(), &h264(), &h265(), &mjpeg()};
  const std::vector<const Clip*> audios{&pcma(),
                                        &aac(),
                                        &audio_clip("pcm_mulaw", 8000),
                                        &audio_clip("g722", 16000),
                                        &audio_clip("g726le -b:a 32k", 8000),
                                        &audio_clip("mp2", 48000),
                                        &audio_clip("libopus", 48000)};
  const ScriptedCamera steady({{h264(), pcma()}});
  add_streams(steady, 3);
  for (int index = 0; index < kVictims; ++index) {
    add_camera("v" + std::to_string(index), {{h264(), *audios[index % 2]}},
               index % 3 == 0 ? "timeout = 2\ntransport = 'udp'" : "timeout = 2");
  }
  start();
  watch_all({});
  std::mutex mutex;
  double most_speech = 0;
  double heard_s = 0;
  int faults = 0;
  const auto judge = [&](const Probe& probe) {
    const double speech = speech_through(probe.sound());
    const std::scoped_lock lock(mutex);
    most_speech = std::max(most_speech, speech);
    heard_s += probe.seen().audio_s;
    EXPECT_EQ(probe.seen().steps_back, 0);
  };
  const auto torment = [&](int victim) {
    const std::string name = "v" + std::to_string(victim);
    std::unique_ptr<Probe>& probe = probes_.at(name);
    std::mt19937 random(victim);
    const auto up_to = [&](double most) {
      return std::uniform_real_distribution(0.0, most)(random);
    };
    CameraScript script{{h264(), *audios[victim % 2]}};
    for (int round = 0; round < scaled(20); ++round) {
      sleep_s(up_to(kLoopS));
      const Clip* video = script.tracks[0].clip;
      if (const auto kind = random() % 3; kind == 0) {
        camera(name).freeze(true);
        sleep_s(up_to(5));
        camera(name).freeze(false);
      } else {
        camera(name).power_off();
        sleep_s(up_to(3));
        script.start_s = up_to(kLoopS);
        if (kind == 2) {
          script.tracks = {*videos[random() % videos.size()], *audios[random() % audios.size()]};
        }
        camera(name).power_on(script);
      }
      if (script.tracks[0].clip != video) {
        EXPECT_TRUE(eventually([&] { return !probe->seen().end.empty(); })) << name;
        judge(*probe);
        probe = std::make_unique<Probe>(url(name));
      }
      EXPECT_TRUE(probe->await_more(2)) << name << ": " << probe->seen().end;
      const std::scoped_lock lock(mutex);
      ++faults;
    }
    judge(*probe);
  };
  {
    std::vector<std::jthread> threads(kVictims);
    for (int victim = 0; victim < kVictims; ++victim) {
      threads[victim] = std::jthread(torment, victim);
    }
  }
  for (const char* name : {"c0", "c1", "c2"}) {
    const Probe::Seen seen = probes_.at(name)->seen();
    EXPECT_TRUE(seen.end.empty() && seen.audio_gaps + seen.lost_packets == 0) << name;
    judge(*probes_.at(name));
  }
  std::printf("%d faults; in %.0f s of audio, at most %.2f of any half second of speech; %.0f MB\n",
              faults, heard_s, most_speech, resident_mb(*server_));
  EXPECT_EQ(steady.connections, 3);
  EXPECT_LT(most_speech, 0.5);
}

TEST_F(Soak, AViewerThatStopsReadingIsCutOffAlone) {
  add_camera("lobby", {{video_clip("libx264 -preset ultrafast -qp 1", "1280x720"), pcma()}});
  start();
  Probe stalled(url("lobby"), counting());
  ASSERT_TRUE(stalled.await_more(0));
  stalled.stalled = true;
  const Probe& other = watch("lobby", counting());
  EXPECT_TRUE(logs("is disconnected: it does not keep up"));
  EXPECT_TRUE(other.await_more(1));
  EXPECT_EQ(other.seen().lost_packets + other.seen().audio_gaps, 0);
}

// Needs `mediamtx` on the path.
TEST_F(Soak, CostsHalfOfAPlainRelay) {
  constexpr int kCameras = 10;
  const ScriptedCamera source({{heavy_h264(), pcma()}});
  add_streams(source, kCameras);
  start();
  watch_all(counting());

  std::map<std::string, std::vector<std::unique_ptr<Process>>> peers;
  std::vector<std::unique_ptr<Probe>> viewers;
  const std::string from = "'( rtspsrc name=s protocols=tcp location=" + source.url();
  const std::map<std::string, std::string> relays{
      {"gst-rtsp-server, depaying and paying",
       from +
           " s. ! rtph264depay ! rtph264pay name=pay0 s. ! rtppcmadepay ! rtppcmapay name=pay1 )'"},
      {"gst-rtsp-server, passing packets",
       from + " s. ! capsfilter caps=application/x-rtp,media=video ! identity name=pay0"
              " s. ! capsfilter caps=application/x-rtp,media=audio ! identity name=pay1 )'"}};
  std::string paths = "paths:\n";
  for (int index = 0; index < kCameras; ++index) {
    for (const auto& [name, line] : relays) {
      const Process& relay = *peers[name].emplace_back(new Process("mock_camera 0 " + line));
      ASSERT_TRUE(eventually([&] { return relay.output().ends_with("\n"); }));
      const std::string port = std::to_string(std::stoi(relay.output()));
      viewers.emplace_back(new Probe("rtsp://127.0.0.1:" + port + "/stream", counting()));
      ASSERT_TRUE(viewers.back()->await_more(0)) << name << viewers.back()->seen().end;
    }
    paths +=
        "  c" + std::to_string(index) + ": {rtspTransport: tcp, source: '" + source.url() + "'}\n";
  }
  const int port = free_port();
  peers["MediaMTX"].push_back(start_mediamtx(path("mediamtx.yml"), port, paths));
  sleep_s(5);
  for (int index = 0; index < kCameras; ++index) {
    const std::string stream = std::to_string(port) + "/c" + std::to_string(index);
    viewers.emplace_back(new Probe("rtsp://127.0.0.1:" + stream, counting()));
  }
  sleep_s(5);

  const auto cpu_by_name = [&] {
    std::map<std::string, double> sums{{"speechprivacy serve", cpu_s(*server_)}};
    for (const auto& [name, processes] : peers) {
      std::ranges::for_each(processes, [&, key = name](auto& each) { sums[key] += cpu_s(*each); });
    }
    return sums;
  };
  auto before = cpu_by_name();
  sleep_s(scaled(60));
  auto used = cpu_by_name();
  for (auto& [name, seconds] : used) {
    seconds = (seconds - before[name]) * 3600 / scaled(60) / kCameras;
    std::printf("%-40s %5.1f CPU s per camera and hour\n", name.c_str(), seconds);
  }
  for (const auto& viewer : viewers) {
    EXPECT_GT(viewer->seen().audio_s, scaled(60));
    EXPECT_GT(viewer->seen().pictures, 25 * scaled(60));
  }
  EXPECT_LE(used["speechprivacy serve"], used[relays.begin()->first] / 2);
}

}  // namespace
}  // namespace speechprivacy::test
