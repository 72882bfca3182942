#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "serve/config/endpoint.h"
#include "speechprivacy/privacy_filter.h"

namespace speechprivacy::serve {

enum class AudioCodec { kAuto, kAac, kOpus, kPcma, kPcmu };
enum class Transport { kTcp, kUdp };
enum class G726Order { kAsAnnounced, kLittle, kBig };

const std::map<std::string, AudioCodec>& audio_codec_names();

// What a camera's main and sub streams share.
struct Policy {
  PrivacySettings privacy;
  bool video = true;
  bool audio = true;
  AudioCodec audio_codec = AudioCodec::kAuto;
  // Counted from 1 among the camera's audio tracks. 0 takes the first usable one.
  int audio_track = 0;
  G726Order g726_order = G726Order::kAsAnnounced;
  Transport transport = Transport::kTcp;
  double timeout_s = 4;

  bool operator==(const Policy&) const = default;
};

struct StreamConfig {
  std::string camera;
  // The camera's name, and "/sub" for its sub stream.
  std::string path;
  Endpoint source;
  Policy policy;

  bool operator==(const StreamConfig&) const = default;
};

struct Account {
  Login login;
  // Without a list, all.
  std::optional<std::vector<std::string>> cameras;

  bool operator==(const Account&) const = default;
};

struct ServerConfig {
  std::string address = "127.0.0.1";
  int port = 8564;
  // By default 1000 above `port`.
  std::optional<int> http_port;
  bool http = true;
  bool anonymous = false;
  std::string tls_certificate;
  std::string tls_key;
  std::string audit_log;
};

struct Config {
  ServerConfig server;
  std::vector<StreamConfig> streams;
  std::vector<Account> accounts;
  std::optional<Endpoint> publish;
};

// Where the configuration comes from. The flags overrule the file.
struct ConfigSource {
  std::string file;
  std::vector<std::string> urls;
  std::optional<std::string> address;
  std::optional<int> port;
  std::optional<int> http_port;
  std::optional<std::string> audit_log;
  bool anonymous = false;
  // "K/N"
  std::string shard = "0/1";
};

// Throws std::invalid_argument as "file:line: cause". No message holds a password.
Config load_config(const ConfigSource& source);

}  // namespace speechprivacy::serve
