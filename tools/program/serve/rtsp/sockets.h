#pragma once

#include <gio/gio.h>

#include <array>
#include <string>

#include "serve/handles.h"

// These throw std::runtime_error with the cause.
namespace speechprivacy::serve {

Owned<GSocketAddress> socket_address(const std::string& ip, int port);
int local_port(GSocket* socket);
std::string local_ip(GSocket* socket);

// PEM files. Without `key`, the certificate is one to trust.
Owned<GTlsCertificate> load_certificate(const std::string& path, const std::string& key = "");

// A port for RTP and the next one for RTCP, as RFC 3550 wants them. Neither blocks.
struct UdpPair {
  explicit UdpPair(const std::string& ip);

  std::array<Owned<GSocket>, 2> sockets;
  int port = 0;
};

}  // namespace speechprivacy::serve
