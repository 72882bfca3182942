#pragma once

#include <gio/gio.h>

#include <deque>

#include "serve/handles.h"

namespace speechprivacy::serve {

// libsoup keeps any number of connections for ever, and never listens again once it has run out of
// descriptors. This ends the oldest, so that a probe still gets through while others hang on.
class ConnectionLimit {
 public:
  static constexpr std::size_t kMostConnections = 256;
  static constexpr double kLongestIdleS = 60;

  void note_request(GSocket* socket, double now_s) {
    std::erase_if(open_, [&](const Entry& each) {
      return each.socket.get() == socket || g_socket_is_closed(each.socket.get());
    });
    open_.push_back({Owned<GSocket>(G_SOCKET(g_object_ref(socket))), now_s});
    tend(now_s);
  }

  void tend(double now_s) {
    while (open_.size() > kMostConnections ||
           (!open_.empty() && now_s > open_.front().asked_s + kLongestIdleS)) {
      // libsoup then reads the end of the stream, and closes the socket itself.
      g_socket_shutdown(open_.front().socket.get(), TRUE, TRUE, nullptr);
      open_.pop_front();
    }
  }

 private:
  struct Entry {
    Owned<GSocket> socket;
    double asked_s;
  };

  std::deque<Entry> open_;
};

}  // namespace speechprivacy::serve
