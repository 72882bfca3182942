#include "serve/config/config.h"

#include <algorithm>
#include <cerrno>
#include <format>
#include <fstream>

#include "serve/config/section.h"
#include "serve/config/shard.h"
#include "serve/rtsp/sockets.h"
#include "setting_names.h"

namespace speechprivacy::serve {
namespace {

constexpr std::size_t kLargestFileBytes = 4 << 20;
constexpr std::size_t kLongestPasswordBytes = 1024;
constexpr long kLongestName = 60;
constexpr int kHighestPort = 65535;
constexpr int kHttpPortOffset = 1000;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string read_text(const std::string& path, std::size_t limit) {
  std::ifstream file(path, std::ios::binary);
  std::string text(limit + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) {
    throw std::invalid_argument("cannot read " + path + ": " + g_strerror(errno));
  }
  if (!file.eof()) {
    throw std::invalid_argument(std::format("{} is larger than {} bytes", path, limit));
  }
  text = text.substr(0, file.gcount());
  if (const char* end = nullptr; !g_utf8_validate_len(text.data(), text.size(), &end)) {
    const auto line = 1 + std::count(text.c_str(), end, '\n');
    throw std::invalid_argument(
        std::format("{}:{}: this is not UTF-8: save the file as UTF-8", path, line));
  }
  return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

toml::table parse_file(const std::string& path) {
  const std::string text = read_text(path, kLargestFileBytes);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const auto number = error.source().begin.line;
    std::istringstream lines(text);
    std::string line;
    for (auto left = number; left > 0; --left) {
      std::getline(lines, line);
    }
    line = take_text(g_ascii_strdown(line.c_str(), -1));
    const auto holds = [&](const char* part) { return line.contains(part); };
    std::string cause(error.description());
    if (holds("“") || holds("”") || holds("‘") || holds("’")) {
      cause = "typographic quotes cannot enclose text: type \" instead";
    } else if (line.find('\r') < line.size() - 1) {
      cause = "the lines end in CR alone: save the file with LF or CRLF";
    } else if (holds("pass") || holds("://")) {
      // The parser quotes what it stumbled over.
      cause = cause.substr(0, cause.find('\'')) + "… (text with \\ or \" goes in 'single quotes')";
    }
    throw std::invalid_argument(std::format("{}:{}: {}", path, number, cause));
  }
}

// Such a name needs no escaping in a header, a label, a file's name or a log.
bool is_plain_name(const std::string& name) {
  for (const char* at = name.c_str(); *at != '\0'; at = g_utf8_next_char(at)) {
    const gunichar letter = g_utf8_get_char(at);
    const bool joins = g_unichar_ismark(letter) || letter == '-' || letter == '_' || letter == '.';
    if (!g_unichar_isalnum(letter) && (!joins || at == name.c_str())) {
      return false;
    }
  }
  return !name.empty() && g_utf8_strlen(name.c_str(), -1) <= kLongestName;
}

std::string read_name(Section& section, const char* key) {
  std::string name;
  section.read(key, name);
  if (section.has(key) && !is_plain_name(name)) {
    section.refuse(key, key + std::string(" must start with a letter or digit, and have at most 60 "
                                          "letters, digits, '-', '_' and '.'"));
  }
  return name;
}

void finish(const Section& section, std::initializer_list<const char*> required) {
  section.refuse_unknown_keys();
  for (const char* key : required) {
    if (!section.has(key)) {
      section.refuse(key, key + std::string(" is missing"));
    }
  }
}

void read_password(Section& section, std::string& password) {
  section.read("password", password);
  std::string path;
  section.read_path("password_file", path);
  if (section.has("password_file")) {
    if (section.has("password")) {
      section.refuse("password_file", "give either password or password_file");
    }
    password =
        section.blame("password_file", [&] { return read_text(path, kLongestPasswordBytes); });
    password.erase(password.find_last_not_of("\r\n") + 1);
  }
}

void read_access(Section& section, Endpoint& endpoint) {
  section.read("user", endpoint.login.user);
  const auto breaks_header = [](char c) { return g_ascii_iscntrl(c) || c == '"'; };
  if (std::ranges::any_of(endpoint.login.user, breaks_header)) {
    section.refuse("user", "a user name must hold no control character and no double quote");
  }
  read_password(section, endpoint.login.password);
  section.read_path("ca_file", endpoint.ca_file);
  if (section.has("ca_file")) {
    section.blame("ca_file", [&] { return load_certificate(endpoint.ca_file); });
  }
}

// The section's own keys come first, then the login in the address, then `inherited`.
Endpoint read_endpoint(Section& section, const char* key, Endpoint inherited) {
  std::string url;
  section.read(key, url);
  if (section.has(key)) {
    const Endpoint given = section.blame(key, [&] { return parse_endpoint(url); });
    inherited.url = given.url;
    inherited.host = given.host;
    inherited.login.user = given.login.user.empty() ? inherited.login.user : given.login.user;
    if (!given.login.password.empty()) {
      inherited.login.password = given.login.password;
    }
  }
  read_access(section, inherited);
  return inherited;
}

void read_policy(Section& section, Policy& policy) {
  section.read("mode", policy.privacy.mode, mode_names());
  section.read("gate", policy.privacy.gate, gate_names());
  section.read("sensitivity", policy.privacy.sensitivity, 0.0, 1.0);
  section.read<double>("level_db", policy.privacy.level_db, kMinLevelDb, kMaxLevelDb);
  section.read("video", policy.video);
  section.read("audio", policy.audio);
  section.read("audio_codec", policy.audio_codec, audio_codec_names());
  section.read("audio_track", policy.audio_track, 1, 16);
  section.read("g726_order", policy.g726_order,
               {{"auto", G726Order::kAsAnnounced},
                {"little", G726Order::kLittle},
                {"big", G726Order::kBig}});
  section.read("transport", policy.transport, {{"tcp", Transport::kTcp}, {"udp", Transport::kUdp}});
  section.read("timeout", policy.timeout_s, 1.0, 600.0);
}

// Returns the cameras' names.
std::set<std::string> read_cameras(std::optional<Section>& defaults, std::vector<Section>& cameras,
                                   std::vector<StreamConfig>& streams) {
  StreamConfig common;
  if (defaults) {
    read_access(*defaults, common.source);
    read_policy(*defaults, common.policy);
    finish(*defaults, {});
  }
  std::set<std::string> names;
  for (Section& section : cameras) {
    StreamConfig main = common;
    main.path = main.camera = read_name(section, "name");
    main.source = read_endpoint(section, "url", common.source);
    read_policy(section, main.policy);
    const Endpoint sub = read_endpoint(section, "sub_url", main.source);
    finish(section, {"name", "url"});
    if (!main.policy.video && !main.policy.audio) {
      section.refuse("audio", "with video and audio both false there is nothing to serve");
    }
    if (!names.insert(main.camera).second) {
      section.refuse("name", "another camera is already called '" + main.camera + "'");
    }
    streams.push_back(main);
    if (section.has("sub_url")) {
      streams.push_back({main.camera, main.camera + "/sub", sub, main.policy});
    }
  }
  return names;
}

std::vector<Account> read_accounts(std::vector<Section>& viewers,
                                   const std::set<std::string>& cameras) {
  std::vector<Account> accounts;
  std::set<std::string> users;
  for (Section& section : viewers) {
    Account& account = accounts.emplace_back();
    account.login.user = read_name(section, "user");
    read_password(section, account.login.password);
    section.read("cameras", account.cameras);
    finish(section, {"user"});
    // Clients disagree on how to encode any other.
    if (!g_str_is_ascii(account.login.user.c_str())) {
      section.refuse("user", "a viewer's user name must be in ASCII");
    }
    if (account.login.password.empty()) {
      section.refuse("password", "a viewer needs a password or a password_file that is not empty");
    }
    if (!users.insert(account.login.user).second) {
      section.refuse("user", "another viewer is already called '" + account.login.user + "'");
    }
    for (const std::string& camera : account.cameras.value_or(std::vector<std::string>())) {
      if (!cameras.contains(camera)) {
        section.refuse("cameras", "there is no camera called '" + camera + "'");
      }
    }
  }
  return accounts;
}

void read_server(Section& section, ServerConfig& server) {
  section.read("address", server.address);
  section.blame("address", [&] { return is_loopback(server.address); });
  section.read("port", server.port, 0, kHighestPort);
  int http_port = 0;
  section.read("http_port", http_port, 0, kHighestPort);
  server.http_port = section.has("http_port") ? std::optional(http_port) : std::nullopt;
  section.read("http", server.http);
  section.read("anonymous", server.anonymous);
  section.read_path("tls_certificate", server.tls_certificate);
  section.read_path("tls_key", server.tls_key);
  section.read_path("audit_log", server.audit_log);
  finish(section, {});
  if (section.has("tls_certificate") || section.has("tls_key")) {
    finish(section, {"tls_certificate", "tls_key"});
    section.blame("tls_certificate",
                  [&] { return load_certificate(server.tls_certificate, server.tls_key); });
  }
}

void apply_flags(const ConfigSource& flags, Config& config) {
  ServerConfig& server = config.server;
  server.address = flags.address.value_or(server.address);
  server.port = flags.port.value_or(server.port);
  server.http_port = flags.http_port ? flags.http_port : server.http_port;
  server.audit_log = flags.audit_log.value_or(server.audit_log);
  server.anonymous |= flags.anonymous;
  server.http_port = server.http_port.value_or(server.port > 0 ? server.port + kHttpPortOffset : 0);
  if (server.http &&
      (server.http_port > kHighestPort || (server.http_port == server.port && server.port != 0))) {
    throw std::invalid_argument("the status page needs a port of its own: set http_port");
  }
  if (server.anonymous && !config.accounts.empty()) {
    throw std::invalid_argument("anonymous access would void the [[viewer]] accounts: choose one");
  }
  if (!is_loopback(server.address) && !server.anonymous && config.accounts.empty()) {
    throw std::invalid_argument(
        "anyone who reaches " + server.address +
        " could watch: add a [[viewer]] account, or choose anonymous = true (--anonymous)");
  }
}

Config from_file(const ConfigSource& source) {
  const toml::table table = parse_file(source.file);
  Section root(table, source.file);
  auto server = root.table("server");
  auto defaults = root.table("defaults");
  auto publish = root.table("publish");
  auto cameras = root.tables("camera");
  auto viewers = root.tables("viewer");
  finish(root, {});

  Config config;
  if (server) {
    read_server(*server, config.server);
  }
  config.accounts = read_accounts(viewers, read_cameras(defaults, cameras, config.streams));
  if (publish) {
    config.publish = read_endpoint(*publish, "url", {});
    finish(*publish, {"url"});
  }
  if (config.streams.empty()) {
    root.refuse("camera", "there is no [[camera]]");
  }
  try {
    apply_flags(source, config);
  } catch (const std::invalid_argument& error) {
    (server ? *server : root).refuse("address", error.what());
  }
  return config;
}

Config from_urls(const ConfigSource& source) {
  Config config;
  for (const std::string& url : source.urls) {
    const std::string name = "camera" + std::to_string(config.streams.size() + 1);
    try {
      config.streams.push_back({name, name, parse_endpoint(url), {}});
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(name + ": " + error.what() + " (a file goes after --config)");
    }
  }
  apply_flags(source, config);
  return config;
}

}  // namespace

const std::map<std::string, AudioCodec>& audio_codec_names() {
  static const std::map<std::string, AudioCodec> names{{"auto", AudioCodec::kAuto},
                                                       {"aac", AudioCodec::kAac},
                                                       {"opus", AudioCodec::kOpus},
                                                       {"pcma", AudioCodec::kPcma},
                                                       {"pcmu", AudioCodec::kPcmu}};
  return names;
}

Config load_config(const ConfigSource& source) {
  const Shard shard(source.shard);
  if (source.file.empty() == source.urls.empty()) {
    throw std::invalid_argument("give either --config FILE or the cameras' rtsp:// addresses");
  }
  Config config = source.urls.empty() ? from_file(source) : from_urls(source);
  std::erase_if(config.streams,
                [&](const StreamConfig& each) { return !shard.holds(each.camera); });
  return config;
}

}  // namespace speechprivacy::serve
