#include "serve/rtsp/viewer.h"

#include <format>
#include <utility>

#include "serve/config/access.h"
#include "serve/log.h"

namespace speechprivacy::serve {
namespace {

constexpr double kLongestIdleS = 60;
constexpr double kLongestDescribeS = 5;
constexpr int kMostChallenges = 5;
constexpr int kHighestChannel = 254;
// For handlers that have sent their own answer, or will.
constexpr GstRTSPStatusCode kAnswered = GST_RTSP_STS_INVALID;

Message response_to(const GstRTSPMessage& request, GstRTSPStatusCode status = GST_RTSP_STS_OK) {
  Message response = new_message();
  gst_rtsp_message_init_response(response.get(), status, nullptr, &request);
  return response;
}

std::string url_of(const GstRTSPMessage& request) { return request.type_data.request.uri; }

struct Target {
  std::string path;
  std::optional<Track> track;
};

Target target_of(const GstRTSPMessage& request) {
  Target target;
  std::string url = url_of(request);
  for (const Track track : kBothTracks) {
    if (const std::string control = "/" + control_of(track); url.ends_with(control)) {
      url.resize(url.size() - control.size());
      target.track = track;
    }
  }
  char* path = nullptr;
  g_uri_split(url.c_str(), G_URI_FLAGS_PARSE_RELAXED, nullptr, nullptr, nullptr, nullptr, &path,
              nullptr, nullptr, nullptr);
  target.path = take_text(path);
  target.path.erase(target.path.find_last_not_of('/') + 1);
  target.path.erase(0, target.path.find_first_not_of('/'));
  return target;
}

std::string camera_of(const std::string& path) { return path.substr(0, path.find('/')); }

}  // namespace

Viewer::Viewer(Connection connection, const Site& site, const Owned<GstRTSPAuth>& auth)
    : site_(site),
      auth_(auth),
      client_(gst_rtsp_client_new()),
      connection_(connection.release()),
      sessions_(gst_rtsp_session_pool_new()),
      idle_since_s_(now_s()) {
  gst_rtsp_client_set_connection(client_.get(), connection_);
  gst_rtsp_client_set_session_pool(client_.get(), sessions_.get());
  gst_rtsp_connection_set_content_length_limit(connection_, kLargestBodyBytes);

  GstRTSPWatchFuncs callbacks{};
  callbacks.message_received = [](GstRTSPWatch*, GstRTSPMessage* message, gpointer self) {
    if (message->type == GST_RTSP_MESSAGE_REQUEST) {
      static_cast<Viewer*>(self)->take(*message);
    }
    return GST_RTSP_OK;
  };
  callbacks.closed = [](GstRTSPWatch*, gpointer self) {
    static_cast<Viewer*>(self)->pause();
    static_cast<Viewer*>(self)->closed_ = true;
    return GST_RTSP_OK;
  };
  callbacks.tunnel_start = [](GstRTSPWatch*, gpointer) { return GST_RTSP_STS_NOT_IMPLEMENTED; };
  watch_ = watch_connection(connection_, callbacks, this, nullptr);

  const auto write = [](GstRTSPClient*, GstRTSPMessage* message, gboolean, gpointer data) {
    Viewer& self = *static_cast<Viewer*>(data);
    if (gst_rtsp_message_remove_header(message, GST_RTSP_HDR_PUBLIC, -1) == GST_RTSP_OK) {
      add_header(*message, GST_RTSP_HDR_PUBLIC,
                 "OPTIONS, DESCRIBE, SETUP, PLAY, PAUSE, TEARDOWN, GET_PARAMETER, SET_PARAMETER");
    }
    self.closed_ |= gst_rtsp_watch_send_message(self.watch_.get(), message, nullptr) != GST_RTSP_OK;
    return static_cast<gboolean>(!self.closed_);
  };
  gst_rtsp_client_set_send_func(client_.get(), write, this, nullptr);
}

Viewer::~Viewer() {
  tear_down();
  // Closing TLS would otherwise wait for a viewer that has stopped reading.
  g_socket_shutdown(gst_rtsp_connection_get_write_socket(connection_), TRUE, TRUE, nullptr);
}

Outlet* Viewer::outlet() { return tcp_ ? static_cast<Outlet*>(&*tcp_) : udp_ ? &*udp_ : nullptr; }

bool Viewer::tend() {
  if (closed_) {
    return false;
  }
  if (const Message request = std::move(waiting_)) {
    if (const GstRTSPStatusCode status = describe(*request); status != kAnswered) {
      send(response_to(*request, status));
    }
  }
  if (const char* cause = outlet() != nullptr ? outlet()->ended.load() : nullptr) {
    log(path_, std::string("viewer ") + gst_rtsp_connection_get_ip(connection_) +
                   " is disconnected: " + cause);
    return false;
  }
  return playing_ || now_s() < idle_since_s_ + kLongestIdleS;
}

void Viewer::reconsider() {
  const std::vector<Account>& accounts = site_.config().accounts;
  const std::string user = login_ ? login_->user : "";
  const Account* account = find_account(accounts, user);
  if ((login_ && (account == nullptr || account->login != login_)) ||
      (mount_ &&
       (site_.mount_at(path_) != mount_ || !may_watch(accounts, user, camera_of(path_))))) {
    pause();
    closed_ = true;
  }
}

void Viewer::send(const Message& response) {
  gst_rtsp_client_send_message(client_.get(), session_.get(), response.get());
}

void Viewer::take(GstRTSPMessage& request) {
  GstRTSPStatusCode status = kAnswered;
  try {
    status = closed_ ? kAnswered : answer(request);
  } catch (const std::exception& error) {
    log(path_, std::string("cannot serve a viewer: ") + error.what());
    status = GST_RTSP_STS_INTERNAL_SERVER_ERROR;
    tear_down();
  }
  if (status != kAnswered) {
    send(response_to(request, status));
  }
}

GstRTSPStatusCode Viewer::answer(GstRTSPMessage& request) {
  const GstRTSPMethod method = request.type_data.request.method;
  // Only a viewer that may watch can keep an idle connection.
  idle_since_s_ = mount_ ? now_s() : idle_since_s_;
  if (request.type_data.request.version != GST_RTSP_VERSION_1_0) {
    return GST_RTSP_STS_RTSP_VERSION_NOT_SUPPORTED;
  }
  if ((method & (GST_RTSP_OPTIONS | GST_RTSP_GET_PARAMETER | GST_RTSP_SET_PARAMETER)) != 0) {
    gst_rtsp_client_handle_message(client_.get(), &request);
    return kAnswered;
  }
  if (!log_in(request)) {
    return kAnswered;
  }
  if (method == GST_RTSP_DESCRIBE || method == GST_RTSP_SETUP) {
    const Target target = target_of(request);
    if (session_ && (method == GST_RTSP_DESCRIBE || playing_ || target.path != path_)) {
      return GST_RTSP_STS_METHOD_NOT_VALID_IN_THIS_STATE;
    }
    if (!select_stream(target.path) || target.track.has_value() != (method == GST_RTSP_SETUP)) {
      return GST_RTSP_STS_NOT_FOUND;
    }
    idle_since_s_ = now_s();
    return target.track ? set_up(request, *target.track) : describe(request);
  }
  if ((method & (GST_RTSP_PLAY | GST_RTSP_PAUSE | GST_RTSP_TEARDOWN)) == 0) {
    return GST_RTSP_STS_METHOD_NOT_ALLOWED;
  }
  if (!session_) {
    return GST_RTSP_STS_SESSION_NOT_FOUND;
  }
  if (method == GST_RTSP_PLAY) {
    return play(request);
  }
  method == GST_RTSP_PAUSE ? pause() : tear_down();
  return GST_RTSP_STS_OK;
}

bool Viewer::log_in(GstRTSPMessage& request) {
  const std::vector<Account>& accounts = site_.config().accounts;
  if (login_ || accounts.empty()) {
    return true;
  }
  tidy_credentials(request, GST_RTSP_HDR_AUTHORIZATION);
  const Message challenge = response_to(request, GST_RTSP_STS_UNAUTHORIZED);
  GstRTSPContext context{};
  context.conn = connection_;
  context.client = client_.get();
  context.method = request.type_data.request.method;
  context.request = &request;
  context.response = challenge.get();
  const GstRTSPAuthClass& auth = *GST_RTSP_AUTH_GET_CLASS(auth_.get());
  if (auth.authenticate(auth_.get(), &context) && context.token != nullptr) {
    login_ = find_account(accounts, gst_rtsp_token_get_string(context.token, "user"))->login;
    return true;
  }
  if (++challenges_ == 2 && !header_of(request, GST_RTSP_HDR_AUTHORIZATION).empty()) {
    log("rtsp", std::string("refused a login from ") + gst_rtsp_connection_get_ip(connection_));
  }
  auth.generate_authenticate_header(auth_.get(), &context);
  send(challenge);
  closed_ |= challenges_ >= kMostChallenges;
  return false;
}

// A camera that the account may not see looks like one that does not exist.
bool Viewer::select_stream(const std::string& path) {
  const auto mount = site_.mount_at(path);
  if (!mount || !may_watch(site_.config().accounts, login_ ? login_->user : "", camera_of(path))) {
    return false;
  }
  if (mount != mount_) {
    path_ = path;
    mount_ = mount;
    description_.reset();
    waiting_.reset();
  }
  return true;
}

GstRTSPStatusCode Viewer::describe(const GstRTSPMessage& request) {
  const Mount::Description description = mount_->description();
  if (!description.is_known()) {
    if (now_s() > idle_since_s_ + kLongestDescribeS) {
      return GST_RTSP_STS_SERVICE_UNAVAILABLE;
    }
    GstRTSPMessage* copy = nullptr;
    gst_rtsp_message_copy(&request, &copy);
    waiting_.reset(copy);
    return kAnswered;
  }
  description_ = description;
  const Message response = response_to(request);
  const std::string url = url_of(request).substr(0, url_of(request).find('?'));
  add_header(*response, GST_RTSP_HDR_CONTENT_BASE, url.ends_with('/') ? url : url + "/");
  set_sdp(*response, write_sdp(path_, description.formats));
  send(response);
  return kAnswered;
}

GstRTSPStatusCode Viewer::set_up(const GstRTSPMessage& request, Track track) {
  const Mount::Description description = description_.value_or(mount_->description());
  if (!description.formats[track]) {
    return GST_RTSP_STS_NOT_FOUND;
  }
  description_ = description;
  const Owned<char*, g_strfreev> wishes(
      g_strsplit(header_of(request, GST_RTSP_HDR_TRANSPORT).c_str(), ",", -1));
  for (char** text = wishes.get(); *text != nullptr; ++text) {
    const TransportSpec wish = parse_transport(g_strstrip(*text));
    if (const auto granted = wish ? set_up_transport(*wish, track) : std::nullopt) {
      if (!session_) {
        session_.reset(gst_rtsp_session_pool_create(sessions_.get()));
      }
      track_urls_[track] = url_of(request);
      const Message response = response_to(request);
      add_header(*response, GST_RTSP_HDR_TRANSPORT, *granted);
      send(response);
      return kAnswered;
    }
  }
  return GST_RTSP_STS_UNSUPPORTED_TRANSPORT;
}

std::optional<std::string> Viewer::set_up_transport(const GstRTSPTransport& wish, Track track) {
  if (wish.profile != GST_RTSP_PROFILE_AVP) {
    return std::nullopt;
  }
  if (wish.lower_transport == GST_RTSP_LOWER_TRANS_TCP && !udp_) {
    const int asked = wish.interleaved.min;
    const int channel = asked >= 0 && asked <= kHighestChannel ? asked : 2 * track;
    (tcp_ ? *tcp_ : tcp_.emplace(watch_.get())).set_up(track, channel);
    return interleaved_on(channel);
  }
  // UDP would pass outside TLS. It goes to the viewer's own address, whichever one it names.
  const int port = wish.client_port.min;
  if (tcp_ || port <= 0 || !site_.config().server.tls_certificate.empty()) {
    return std::nullopt;
  }
  const int rtcp_port = wish.client_port.max > 0 ? wish.client_port.max : port + 1;
  const int own_port =
      (udp_ ? *udp_ : udp_.emplace())
          .set_up(track, local_ip(gst_rtsp_connection_get_read_socket(connection_)),
                  gst_rtsp_connection_get_ip(connection_), port, rtcp_port);
  return std::format("RTP/AVP;unicast;client_port={}-{};server_port={}", port, rtcp_port,
                     pair_from(own_port));
}

GstRTSPStatusCode Viewer::play(const GstRTSPMessage& request) {
  if (playing_) {
    return GST_RTSP_STS_OK;
  }
  const auto announce = [&](const Mount::Start& start) {
    std::string tracks;
    for (const Track track : kBothTracks) {
      if (!track_urls_[track].empty()) {
        const auto sequence = start.sequences[track];
        tracks += std::format(
            "{}{}{};rtptime={}", tracks.empty() ? "url=" : ",url=", track_urls_[track],
            sequence ? ";seq=" + std::to_string(*sequence) : "", start.timestamps[track]);
      }
    }
    const Message response = response_to(request);
    add_header(*response, GST_RTSP_HDR_RANGE, "npt=now-");
    add_header(*response, GST_RTSP_HDR_RTP_INFO, tracks);
    send(response);
  };
  playing_ = description_ && mount_->join(*outlet(), description_->generation, announce);
  return playing_ ? kAnswered : GST_RTSP_STS_SERVICE_UNAVAILABLE;
}

void Viewer::pause() {
  if (std::exchange(playing_, false)) {
    mount_->leave(*outlet());
  }
}

void Viewer::tear_down() {
  pause();
  tcp_.reset();
  udp_.reset();
  track_urls_ = {};
  if (const Owned<GstRTSPSession> session = std::move(session_)) {
    gst_rtsp_session_pool_remove(sessions_.get(), session.get());
  }
}

}  // namespace speechprivacy::serve
