#pragma once

#include <string>

namespace speechprivacy::serve {

struct Login {
  std::string user;
  std::string password;

  bool operator==(const Login&) const = default;
};

// An RTSP address that we connect to.
struct Endpoint {
  // Without user and password. Still a secret: some cameras take the password in the path.
  std::string url;
  // "host:port", which is all that may be shown.
  std::string host;
  Login login;
  // A certificate to trust besides the system's, or empty.
  std::string ca_file;

  bool operator==(const Endpoint&) const = default;
};

// Takes the login out of `url`, also where its password holds '@' or '/' unescaped. Throws
// std::invalid_argument, without quoting `url`.
Endpoint parse_endpoint(const std::string& url);

// Throws std::invalid_argument if `address` is not an IP address.
bool is_loopback(const std::string& address);

// "host:port", with an IPv6 address in brackets.
std::string host_and_port(const std::string& host, int port);

// For a message that may quote an address, with its password, which was typed in the wrong place.
std::string without_addresses(const std::string& message);

}  // namespace speechprivacy::serve
