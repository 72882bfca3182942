#include "serve/site.h"

#include "serve/config/access.h"
#include "serve/ingest.h"
#include "serve/log.h"
#include "serve/publisher.h"

namespace speechprivacy::serve {

struct Site::Stream {
  std::shared_ptr<Mount> mount = std::make_shared<Mount>();
  Monitor monitor;
  std::optional<Ingest> ingest;
  std::optional<Publisher> publisher;
};

Site::Site() = default;

Site::~Site() { retire({}); }

void Site::retire(const Config& next) {
  std::map<std::string, const StreamConfig*> staying;
  for (const StreamConfig& each : next.streams) {
    staying[each.path] = &each;
  }
  const auto changes = [&](const StreamConfig& old) {
    return !staying.contains(old.path) || *staying[old.path] != old;
  };
  const auto moves = [&](const StreamConfig& old) {
    return !staying.contains(old.path) || next.publish != config_.publish;
  };
  for (const StreamConfig& old : config_.streams) {
    Stream& stream = *streams_.at(old.path);
    if (stream.ingest && changes(old)) {
      stream.ingest->request_stop();
    }
    if (stream.publisher && moves(old)) {
      stream.publisher->request_stop();
    }
  }
  for (const StreamConfig& old : config_.streams) {
    Stream& stream = *streams_.at(old.path);
    if (moves(old)) {
      stream.publisher.reset();
      stream.monitor.update([](Status& status) { status.publishing = false; });
    }
    if (changes(old)) {
      stream.ingest.reset();
      stream.monitor.update([](Status& status) { status.connected = status.logged_in = false; });
      audit_.stopped(old);
    }
    if (!staying.contains(old.path)) {
      streams_.erase(old.path);
    }
  }
}

void Site::apply(Config config) {
  const bool is_new_log = audit_.move_to(config.server.audit_log);
  retire(config);
  config_ = std::move(config);
  for (const StreamConfig& each : config_.streams) {
    streams_.try_emplace(each.path, std::make_unique<Stream>());
  }
  for (const StreamConfig& each : config_.streams) {
    Stream& stream = *streams_.at(each.path);
    if (!stream.ingest || is_new_log) {
      audit_.started(each);
    }
    if (!stream.ingest) {
      if (each.policy.audio && each.policy.privacy.mode == Mode::kAnonymise) {
        log(each.path, "in the mode \"anonymise\", the words stay");
      }
      stream.ingest.emplace(each, *stream.mount, stream.monitor, audit_);
    }
    if (config_.publish && !stream.publisher) {
      stream.publisher.emplace(*config_.publish, each.path, *stream.mount, stream.monitor);
    }
  }
}

std::shared_ptr<Mount> Site::mount_at(const std::string& path) const {
  const auto found = streams_.find(path);
  return found != streams_.end() ? found->second->mount : nullptr;
}

std::vector<StreamReport> Site::reports() const {
  std::vector<StreamReport> reports;
  for (const StreamConfig& each : config_.streams) {
    const Stream& stream = *streams_.at(each.path);
    reports.push_back({&each, stream.monitor.read(), stream.mount->viewers()});
  }
  return reports;
}

std::vector<StreamReport> Site::reports_for(const std::string& user) const {
  std::vector<StreamReport> visible = reports();
  std::erase_if(visible, [&](const StreamReport& report) {
    return !may_watch(config_.accounts, user, report.config->camera);
  });
  return visible;
}

void Site::send_reports() const {
  for (const auto& entry : streams_) {
    entry.second->mount->report();
  }
}

}  // namespace speechprivacy::serve
