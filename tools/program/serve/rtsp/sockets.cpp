#include "serve/rtsp/sockets.h"

namespace speechprivacy::serve {
namespace {

Owned<GSocketAddress> local_address(GSocket* socket) {
  return Owned<GSocketAddress>(or_throw("cannot read a socket's address", [&](GError** error) {
    return g_socket_get_local_address(socket, error);
  }));
}

// Null if the port is taken.
Owned<GSocket> bind_udp(const std::string& ip, int port) {
  const auto address = socket_address(ip, port);
  Owned<GSocket> socket(or_throw("cannot open a UDP socket", [&](GError** error) {
    return g_socket_new(g_socket_address_get_family(address.get()), G_SOCKET_TYPE_DATAGRAM,
                        G_SOCKET_PROTOCOL_UDP, error);
  }));
  g_socket_set_blocking(socket.get(), FALSE);
  return g_socket_bind(socket.get(), address.get(), FALSE, nullptr) ? std::move(socket) : nullptr;
}

}  // namespace

Owned<GSocketAddress> socket_address(const std::string& ip, int port) {
  Owned<GSocketAddress> address(g_inet_socket_address_new_from_string(ip.c_str(), port));
  if (!address) {
    throw std::runtime_error("'" + ip + "' is not an IP address");
  }
  return address;
}

int local_port(GSocket* socket) {
  return g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(local_address(socket).get()));
}

std::string local_ip(GSocket* socket) {
  return take_text(g_inet_address_to_string(
      g_inet_socket_address_get_address(G_INET_SOCKET_ADDRESS(local_address(socket).get()))));
}

Owned<GTlsCertificate> load_certificate(const std::string& path, const std::string& key) {
  return Owned<GTlsCertificate>(or_throw("cannot load " + path, [&](GError** error) {
    return key.empty() ? g_tls_certificate_new_from_file(path.c_str(), error)
                       : g_tls_certificate_new_from_files(path.c_str(), key.c_str(), error);
  }));
}

UdpPair::UdpPair(const std::string& ip) {
  constexpr int kAttempts = 100;
  for (int attempt = 0; attempt < kAttempts && !sockets[1]; ++attempt) {
    sockets[0] = bind_udp(ip, 0);
    port = sockets[0] ? local_port(sockets[0].get()) : 1;
    sockets[1] = port % 2 == 0 ? bind_udp(ip, port + 1) : nullptr;
  }
  if (!sockets[1]) {
    throw std::runtime_error("there is no free pair of UDP ports");
  }
}

}  // namespace speechprivacy::serve
