#include "serve/support/scripted_camera.h"

#include <glib.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <cmath>
#include <list>
#include <utility>

#include "serve/support/process.h"

namespace speechprivacy::test {
namespace {

constexpr int kTurnMs = 50;
constexpr double kReportIntervalS = 5;

sockaddr_in loopback(int port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}}; }

int bound_socket(int port) {
  const int bound = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int yes = 1;
  setsockopt(bound, SOL_SOCKET, SO_REUSEPORT, &yes, sizeof yes);
  sockaddr_in address = loopback(port);
  if (bind(bound, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    throw std::runtime_error("cannot bind a camera's port");
  }
  return bound;
}

bool is_readable(int socket, int timeout_ms) {
  pollfd entry{socket, POLLIN, 0};
  return poll(&entry, 1, timeout_ms) > 0;
}

std::string between(const std::string& text, const std::string& before, const char* ends) {
  const std::size_t at = text.find(before);
  const std::size_t start = at + before.size();
  return at == std::string::npos ? "" : text.substr(start, text.find_first_of(ends, start) - start);
}

std::string md5(const std::string& text) {
  g_autofree char* hash = g_compute_checksum_for_string(G_CHECKSUM_MD5, text.c_str(), -1);
  return hash;
}

std::string big_endian(std::uint64_t value, int bytes) {
  std::string text;
  while (bytes-- > 0) {
    text += static_cast<char>(value >> 8 * bytes);
  }
  return text;
}

}  // namespace

class ScriptedCamera::Session {
 public:
  Session(ScriptedCamera& camera, int socket)
      : camera_(camera), script_(camera.script_), socket_(socket) {
    const int yes = 1;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  }
  ~Session() {
    close(socket_);
    close(udp_);
  }

  void run() {
    while (camera_.on_ && open_) {
      if (camera_.frozen_) {
        sleep_s(0.02);
        skips_ = true;
        continue;
      }
      const double wait_s = started_s_ ? play(steady_s() - *started_s_) : 1;
      if (is_readable(socket_, std::min(kTurnMs, static_cast<int>(std::ceil(1000 * wait_s))))) {
        read_requests();
      }
      open_ &=
          script_.session_timeout_s == 0 || steady_s() < asked_s_ + 5 * script_.session_timeout_s;
    }
  }

 private:
  struct Sender {
    const CameraTrack* track;
    bool over_udp;
    // A channel or a port.
    int destination;
    // Both wrap soon after the start.
    std::uint16_t sequence = 65500;
    std::uint32_t first_timestamp = -2U * track->clip->clock_hz;
    std::size_t next = 0;
    double next_report_s = 0.5;
    std::string held_back{};

    double ticks_per_s() const { return static_cast<double>(track->clip->loop_ticks) / kLoopS; }
    std::int64_t next_ticks() const {
      const auto& packets = track->clip->packets;
      return packets[next % packets.size()].ticks +
             static_cast<std::int64_t>(next / packets.size()) * track->clip->loop_ticks;
    }
  };

  void read_requests() {
    std::string bytes(4096, '\0');
    const ssize_t count = read(socket_, bytes.data(), bytes.size());
    open_ &= count > 0;
    received_.append(bytes, 0, std::max<ssize_t>(count, 0));
    while (received_.size() >= 4) {
      const auto byte = [&](int at) { return static_cast<unsigned char>(received_[at]); };
      const std::size_t end =
          received_[0] == '$' ? byte(2) * 256U + byte(3) : received_.find("\r\n\r\n");
      if (end > received_.size() - 4) {
        return;
      }
      if (received_[0] != '$') {
        const std::string request = received_.substr(0, end + 2);
        std::string response = "RTSP/1.0 " + answer(request);
        write(response.insert(response.find('\n') + 1,
                              "CSeq: " + between(request, "CSeq: ", "\r") + "\r\n"));
      }
      received_.erase(0, end + 4);
    }
  }

  bool is_logged_in(const std::string& request, const std::string& method) {
    const std::string given = between(request, "response=\"", "\"");
    const std::string nonce = between(request, "nonce=\"", "\"");
    const std::string uri = between(request, "uri=\"", "\"");
    const bool right = given == md5(md5("admin:camera:" + script_.password) + ":" + nonce + ":" +
                                    md5(method + ":" + uri));
    camera_.refused_logins += !given.empty() && !right ? 1 : 0;
    return script_.password.empty() || (right && nonce == std::to_string(nonce_));
  }

  std::string answer(const std::string& request) {
    const std::string method = request.substr(0, request.find(' '));
    if (!is_logged_in(request, method)) {
      const std::string challenge =
          R"(WWW-Authenticate: Digest realm="camera", nonce=")" + std::to_string(nonce_) + "\"";
      return "401 Unauthorized\r\n" + challenge + ", algorithm=SHA-256\r\n" + challenge +
             "\r\n\r\n";
    }
    asked_s_ = steady_s();
    nonce_ += script_.session_timeout_s;
    if (method == "DESCRIBE") {
      std::string sdp = "v=0\r\no=- 1 1 IN IP4 127.0.0.1\r\ns=Camera\r\nt=0 0\r\n";
      for (std::size_t index = 0; index < script_.tracks.size(); ++index) {
        sdp += script_.tracks[index].sdp + "a=control:track" + std::to_string(index) + "\r\n";
      }
      return "200 OK\r\nContent-Base: " + between(request, " ", " ") +
             "/\r\nContent-Type: application/sdp\r\nContent-Length: " + std::to_string(sdp.size()) +
             "\r\n\r\n" + sdp;
    }
    if (method == "SETUP") {
      return set_up(request);
    }
    camera_.keep_alives += started_s_ && method == "GET_PARAMETER" ? 1 : 0;
    if (method == "PLAY") {
      started_s_ = steady_s() - script_.start_s;
      skips_ = script_.start_s > 0;
    }
    open_ &= method != "TEARDOWN";
    return "200 OK\r\nSession: 1234\r\nPublic: DESCRIBE, SETUP, PLAY, GET_PARAMETER, "
           "TEARDOWN\r\n\r\n";
  }

  std::string set_up(const std::string& request) {
    const int index = std::stoi(between(request, "/track", " "));
    const std::string port = between(request, "client_port=", "-");
    if (port.empty() && script_.only_udp) {
      return "461 Unsupported Transport\r\n\r\n";
    }
    const int first = script_.shares_channels
                          ? 0
                          : std::stoi(port.empty() ? between(request, "interleaved=", "-") : port);
    camera_.tracks_set_up |= 1U << index;
    senders_.push_back({&script_.tracks.at(index), !port.empty(), first});
    const int timeout_s = script_.session_timeout_s > 0 ? script_.session_timeout_s : 60;
    return "200 OK\r\nSession: 1234;timeout=" + std::to_string(timeout_s) + "\r\nTransport: " +
           (script_.shares_channels ? "RTP/AVP/TCP;unicast;interleaved=0-1"
                                    : between(request, "Transport: ", "\r")) +
           "\r\n\r\n";
  }

  // Sends what is due, and returns the time until more is.
  double play(double time_s) {
    double wait_s = 1;
    for (Sender& sender : senders_) {
      if (sender.track->clip->packets.empty() || time_s > sender.track->stops_s) {
        continue;
      }
      const auto due_s = [&] {
        return static_cast<double>(sender.next_ticks()) / sender.ticks_per_s();
      };
      for (; due_s() <= time_s; ++sender.next) {
        if (!skips_) {
          send_packet(sender);
        }
      }
      wait_s = std::min(wait_s, due_s() - time_s);
      if (script_.sends_reports && time_s > sender.next_report_s) {
        sender.next_report_s = time_s + kReportIntervalS;
        const auto ntp = static_cast<std::uint64_t>((3.9e9 + time_s) * 0x1p32);
        const auto ticks = std::llround(time_s * sender.ticks_per_s());
        send(sender, 1,
             big_endian(0x80C80006, 4) + big_endian(sender.destination, 4) + big_endian(ntp, 8) +
                 big_endian(sender.first_timestamp + ticks, 4) + std::string(8, '\0'));
      }
    }
    write(std::exchange(batch_, ""));
    skips_ = false;
    return wait_s;
  }

  void send_packet(Sender& sender) {
    const auto& packets = sender.track->clip->packets;
    const Clip::Packet& packet = packets[sender.next % packets.size()];
    const auto header = [&](int flags, int type) {
      return big_endian(flags, 1) + big_endian(type, 1) + big_endian(sender.sequence++, 2) +
             big_endian(sender.first_timestamp + sender.next_ticks(), 4) +
             big_endian(sender.destination, 4);
    };
    const int type = sender.track->payload_type | (packet.marker ? 0x80 : 0);
    std::string bytes(packet.payload.begin(), packet.payload.end());
    if (script_.smuggles) {
      const std::string hidden(kStowaway);
      send(sender, 0, header(0x80, 111) + hidden);
      bytes = header(0xB0, type) + big_endian(0xABAC0002, 4) + hidden + bytes + hidden + '\x09';
    } else {
      bytes = header(0x80, type) + bytes;
    }
    const auto befalls = [&](int every) { return script_.bad_network && sender.next % every == 3; };
    if (befalls(7)) {
      sender.held_back = bytes;
      return;
    }
    for (int copies = befalls(50) ? 0 : befalls(11) ? 2 : 1; copies > 0; --copies) {
      send(sender, 0, bytes);
    }
    if (!sender.held_back.empty()) {
      send(sender, 0, sender.held_back);
      sender.held_back.clear();
    }
  }

  void send(const Sender& sender, int rtcp, const std::string& packet) {
    if (sender.over_udp) {
      sockaddr_in address = loopback(sender.destination + rtcp);
      sendto(udp_, packet.data(), packet.size(), 0, reinterpret_cast<sockaddr*>(&address),
             sizeof address);
    } else {
      batch_ +=
          "$" + big_endian(sender.destination + rtcp, 1) + big_endian(packet.size(), 2) + packet;
      write(script_.batches ? "" : std::exchange(batch_, ""));
    }
  }

  void write(std::string_view bytes) {
    while (!bytes.empty() && open_ && camera_.on_) {
      const ssize_t count =
          ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      bytes.remove_prefix(std::max<ssize_t>(count, 0));
      open_ = count > 0 || errno == EAGAIN;
      sleep_s(count > 0 ? 0 : 0.01);
    }
  }

  ScriptedCamera& camera_;
  const CameraScript& script_;
  int socket_;
  int udp_ = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
  bool open_ = true;
  bool skips_ = false;
  int nonce_ = 1;
  double asked_s_ = steady_s();
  std::string received_;
  std::string batch_;
  std::vector<Sender> senders_;
  std::optional<double> started_s_;
};

ScriptedCamera::ScriptedCamera(CameraScript script) : placeholder_(bound_socket(0)) {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  getsockname(placeholder_, reinterpret_cast<sockaddr*>(&address), &size);
  port_ = ntohs(address.sin_port);
  power_on(std::move(script));
}

ScriptedCamera::~ScriptedCamera() {
  power_off();
  close(placeholder_);
}

void ScriptedCamera::power_off() {
  if (on_.exchange(false)) {
    acceptor_.join();
  }
}

void ScriptedCamera::power_on(CameraScript script) {
  power_off();
  script_ = std::move(script);
  const int listener = bound_socket(port_);
  listen(listener, 256);
  on_ = true;
  acceptor_ = std::thread([this, listener] { accept_until_off(listener); });
}

void ScriptedCamera::accept_until_off(int listener) {
  std::list<std::jthread> sessions;
  while (on_) {
    if (is_readable(listener, kTurnMs)) {
      const int socket = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
      ++connections;
      sessions.emplace_back([this, socket] { Session(*this, socket).run(); });
    }
  }
  // Unlike closing, this also reaches the copy that a forked child may hold for a moment.
  shutdown(listener, SHUT_RDWR);
  close(listener);
}

}  // namespace speechprivacy::test
