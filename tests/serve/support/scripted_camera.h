#pragma once

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "serve/support/clips.h"

namespace speechprivacy::test {

struct CameraTrack {
  // Not explicit, so that a list of clips is a list of tracks.
  CameraTrack(const Clip& clip) : clip(&clip), sdp(clip.sdp), payload_type(clip.payload_type) {}

  CameraTrack announced_as(const std::string& text, int sent_type = -1) const {
    CameraTrack track = *this;
    track.sdp = text;
    track.payload_type = sent_type >= 0 ? sent_type : payload_type;
    return track;
  }
  CameraTrack stopping_after(double seconds) const {
    CameraTrack track = *this;
    track.stops_s = seconds;
    return track;
  }

  const Clip* clip;
  std::string sdp;
  int payload_type;
  double stops_s = 1e9;
};

struct CameraScript {
  std::vector<CameraTrack> tracks;
  // With a password, the user "admin" has to log in by Digest.
  std::string password{};
  // Where in the loop each session starts.
  double start_s = 0;
  bool sends_reports = true;
  // One write for a picture, not for each packet, which spares a machine that runs many.
  bool batches = false;
  bool only_udp = false;
  // Every 50th packet is lost, every 7th comes after the next, and every 11th comes twice.
  bool bad_network = false;
  // Hides kStowaway in header extensions, padding and packets of another payload type.
  bool smuggles = false;
  // If set, a session ends this long after its last request, and each request gets a new nonce.
  int session_timeout_s = 0;
  // Every track gets the first interleaved channels.
  bool shares_channels = false;
};

inline constexpr std::string_view kStowaway = "STOWAWAY";

// An RTSP camera on loopback, at any path, that does what real ones do wrong. It shares no RTSP
// code with the product.
class ScriptedCamera {
 public:
  explicit ScriptedCamera(CameraScript script);
  ~ScriptedCamera();

  int port() const { return port_; }
  std::string url() const { return "rtsp://127.0.0.1:" + std::to_string(port_) + "/live"; }

  // Breaks every connection and refuses new ones.
  void power_off();
  void power_on(CameraScript script);
  // Keeps connections open, but neither sends nor answers.
  void freeze(bool frozen) { frozen_ = frozen; }

  std::atomic<int> connections = 0;
  std::atomic<int> refused_logins = 0;
  std::atomic<int> keep_alives = 0;
  // One bit for each track that has been set up.
  std::atomic<unsigned> tracks_set_up = 0;

 private:
  class Session;

  void accept_until_off(int listener);

  CameraScript script_;
  // Holds the port while the camera is off.
  int placeholder_;
  int port_ = 0;
  std::atomic<bool> on_ = false;
  std::atomic<bool> frozen_ = false;
  std::thread acceptor_;
};

}  // namespace speechprivacy::test
