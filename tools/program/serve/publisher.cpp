#include "serve/publisher.h"

#include <utility>

#include "serve/log.h"
#include "serve/rtsp/outlets.h"

namespace speechprivacy::serve {
namespace {

constexpr guint kTurnMs = 200;
constexpr double kKeepAliveS = 20;

}  // namespace

Publisher::Publisher(Endpoint server, std::string path, Mount& mount, Monitor& monitor)
    : server_(std::move(server)),
      path_(std::move(path)),
      mount_(mount),
      monitor_(monitor),
      retrier_([this](GCancellable* stop) { publish(stop); },
               [this](const std::string& cause) { note(cause); }) {}

std::string Publisher::url() const {
  const std::size_t query = std::min(server_.url.find('?'), server_.url.size());
  const std::string base = server_.url.substr(0, query);
  return base + (base.ends_with('/') ? "" : "/") +
         take_text(g_uri_escape_string(path_.c_str(), "/", FALSE)) + server_.url.substr(query);
}

void Publisher::publish(GCancellable* stop) {
  const Mount::Description description = mount_.description();
  if (!description.is_known()) {
    return g_usleep(1000 * kTurnMs);
  }
  RtspClient client(server_, stop);
  client.connect();
  client.request(GST_RTSP_ANNOUNCE, url(), {}, write_sdp(path_, description.formats));
  for (const Track track : kBothTracks) {
    if (description.formats[track]) {
      client.request(GST_RTSP_SETUP, url() + "/" + control_of(track),
                     {{GST_RTSP_HDR_TRANSPORT, interleaved_on(2 * track) + ";mode=record"}});
    }
  }
  client.request(GST_RTSP_RECORD, url());
  forward(client, description, stop);
}

void Publisher::forward(RtspClient& client, const Mount::Description& announced,
                        GCancellable* stop) {
  struct Link {
    Mount& mount;
    std::optional<TcpOutlet> outlet{};

    ~Link() { leave(); }
    void leave() {
      if (outlet) {
        mount.leave(*outlet);
        outlet->ended = "the server closed the connection";
      }
    }
  };
  const Owned<GMainContext, g_main_context_unref> context(g_main_context_new());
  const Owned<GSource, g_source_unref> timer(g_timeout_source_new(kTurnMs));
  g_source_set_callback(
      timer.get(), [](gpointer) -> gboolean { return G_SOURCE_CONTINUE; }, nullptr, nullptr);
  g_source_attach(timer.get(), context.get());

  Watch watch;
  Link link{mount_};
  GstRTSPWatchFuncs callbacks{};
  callbacks.closed = [](GstRTSPWatch*, gpointer data) {
    static_cast<Link*>(data)->leave();
    return GST_RTSP_OK;
  };
  watch = watch_connection(client.connection(), callbacks, &link, context.get());
  TcpOutlet& outlet = link.outlet.emplace(watch.get());
  for (const Track track : kBothTracks) {
    if (announced.formats[track]) {
      outlet.set_up(track, 2 * track);
    }
  }
  if (!mount_.join(outlet, announced.generation, [](const Mount::Start&) {})) {
    return;
  }
  note("");
  for (double keep_alive_s = now_s() + kKeepAliveS; !g_cancellable_is_cancelled(stop);) {
    g_main_context_iteration(context.get(), TRUE);
    if (mount_.description().formats != announced.formats) {
      return;
    }
    if (const char* cause = outlet.ended) {
      throw std::runtime_error(cause);
    }
    if (now_s() > keep_alive_s) {
      keep_alive_s += kKeepAliveS;
      gst_rtsp_watch_send_message(watch.get(), new_request(GST_RTSP_OPTIONS, url()).get(), nullptr);
    }
  }
}

void Publisher::note(const std::string& problem) {
  monitor_.update([&](Status& status) { status.publishing = problem.empty(); });
  const std::string text =
      problem.empty() ? "published on " + server_.host : "not published: " + problem;
  if (std::exchange(logged_, text) != text) {
    log(path_, text);
  }
}

}  // namespace speechprivacy::serve
