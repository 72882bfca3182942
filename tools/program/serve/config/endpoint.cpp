#include "serve/config/endpoint.h"

#include <gio/gio.h>

#include "serve/handles.h"
#include "serve/pattern.h"

namespace speechprivacy::serve {
namespace {

constexpr int kRtspPort = 554;
constexpr int kRtspsPort = 322;
constexpr std::size_t kLongestUrl = 2000;

// Text that is no valid escaping, such as "100%", means itself.
std::string unescaped(const std::string& text) {
  char* plain = g_uri_unescape_string(text.c_str(), nullptr);
  return plain != nullptr ? take_text(plain) : text;
}

Login take_login(std::string& rest) {
  const std::size_t at = rest.rfind('@');
  const std::size_t user_end = std::min(rest.find(':'), at);
  if (at == std::string::npos || rest.find('/') < user_end) {
    return {};
  }
  if (g_regex_match_simple(R"(^(\[[^]]*\]|[^@/:]*):[0-9]+/)", rest.c_str(), {}, {})) {
    throw std::invalid_argument(
        "it is not clear where the address's login ends: write / in a password as %2F, and @ in a "
        "path as %40");
  }
  Login login{unescaped(rest.substr(0, user_end)),
              user_end < at ? unescaped(rest.substr(user_end + 1, at - user_end - 1)) : ""};
  rest.erase(0, at + 1);
  return login;
}

}  // namespace

Endpoint parse_endpoint(const std::string& url) {
  const std::size_t scheme_end = url.find("://");
  const std::string scheme = take_text(g_ascii_strdown(url.substr(0, scheme_end).c_str(), -1));
  if (scheme_end == std::string::npos || (scheme != "rtsp" && scheme != "rtsps")) {
    throw std::invalid_argument("the address must start with rtsp:// or rtsps://");
  }
  if (url.size() > kLongestUrl) {
    throw std::invalid_argument("the address is longer than " + std::to_string(kLongestUrl));
  }
  std::string rest = url.substr(scheme_end + 3);
  Endpoint endpoint;
  endpoint.login = take_login(rest);
  for (const char letter : rest) {
    if (!g_ascii_isgraph(letter)) {
      throw std::invalid_argument("the address holds a space or a special character: escape it");
    }
  }
  endpoint.url = scheme + "://" + rest;
  const Owned<GUri, g_uri_unref> uri(g_uri_parse(
      endpoint.url.c_str(), GUriFlags(G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED), nullptr));
  const char* host = uri ? g_uri_get_host(uri.get()) : nullptr;
  if (host == nullptr || *host == '\0' || g_uri_get_port(uri.get()) == 0) {
    throw std::invalid_argument("the address has no valid host and port");
  }
  const int port = g_uri_get_port(uri.get());
  const int usual_port = scheme == "rtsp" ? kRtspPort : kRtspsPort;
  endpoint.host = host_and_port(host, port > 0 ? port : usual_port);
  return endpoint;
}

std::string without_addresses(const std::string& message) {
  static const Pattern address(R"((rtsps?://)\S+)");
  return address.replace_all(message, "\\1...");
}

bool is_loopback(const std::string& address) {
  const Owned<GInetAddress> parsed(g_inet_address_new_from_string(address.c_str()));
  if (!parsed) {
    throw std::invalid_argument("'" + address + "' is not an IP address, such as 0.0.0.0 or ::1");
  }
  return g_inet_address_get_is_loopback(parsed.get());
}

std::string host_and_port(const std::string& host, int port) {
  const bool bracketed = host.contains(':');
  return (bracketed ? "[" + host + "]" : host) + ":" + std::to_string(port);
}

}  // namespace speechprivacy::serve
