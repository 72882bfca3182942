#include "serve/rtsp/sdp.h"

#include <gst/sdp/gstsdpmessage.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <format>

#include "serve/handles.h"

namespace speechprivacy::serve {
namespace {

constexpr int kHighestClockHz = 10'000'000;

// RFC 3551, tables 4 and 5. Cameras still use 2 as RFC 1890 defined it.
const char* static_mapping(int payload_type) {
  constexpr std::pair<int, const char*> kMappings[] = {
      {0, "PCMU/8000"},    {2, "G726-32/8000"}, {8, "PCMA/8000"},  {9, "G722/8000"},
      {10, "L16/44100/2"}, {11, "L16/44100"},   {14, "MPA/90000"}, {26, "JPEG/90000"}};
  const auto* found =
      std::ranges::find(kMappings, payload_type, &std::pair<int, const char*>::first);
  return found != std::end(kMappings) ? found->second : "";
}

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

// The value of an attribute such as "a=rtpmap:96 H264/90000", after the payload type.
std::optional<std::string> attribute_for(const GstSDPMedia& media, const char* key,
                                         int payload_type) {
  for (guint n = 0; const char* value = gst_sdp_media_get_attribute_val_n(&media, key, n); ++n) {
    char* rest = nullptr;
    if (std::strtol(value, &rest, 10) == payload_type && rest != value) {
      return rest + std::strspn(rest, " ");
    }
  }
  return std::nullopt;
}

TrackFormat read_format(const GstSDPMedia& media) {
  TrackFormat format;
  format.payload_type = std::atoi(text_of(gst_sdp_media_get_format(&media, 0)).c_str());
  const std::string mapping = attribute_for(media, "rtpmap", format.payload_type)
                                  .value_or(static_mapping(format.payload_type));
  std::array<char, 33> encoding{};
  std::sscanf(mapping.c_str(), "%32[A-Za-z0-9._-]/%8d/%2d", encoding.data(), &format.clock_hz,
              &format.channels);
  const bool valid = format.clock_hz > 0 && format.clock_hz <= kHighestClockHz;
  format.encoding = valid ? take_text(g_ascii_strup(encoding.data(), -1)) : "";
  format.parameters = attribute_for(media, "fmtp", format.payload_type).value_or("");
  for (const char* key : {"framerate", "x-dimensions"}) {
    if (const char* value = gst_sdp_media_get_attribute_val(&media, key)) {
      format.hints.push_back(key + (":" + text_of(value)));
    }
  }
  return format;
}

}  // namespace

std::string TrackFormat::parameter(const std::string& name) const {
  const Owned<char*, g_strfreev> entries(g_strsplit(parameters.c_str(), ";", -1));
  for (char** entry = entries.get(); *entry != nullptr; ++entry) {
    if (g_ascii_strncasecmp(g_strstrip(*entry), (name + "=").c_str(), name.size() + 1) == 0) {
      return *entry + name.size() + 1;
    }
  }
  return "";
}

std::string TrackFormat::label() const {
  if (encoding.empty()) {
    return "payload type " + std::to_string(payload_type);
  }
  return std::format("{}/{}{}", encoding, clock_hz,
                     channels != 1 ? "/" + std::to_string(channels) : "");
}

Offer parse_sdp(ByteView text) {
  GstSDPMessage* parsed = nullptr;
  gst_sdp_message_new(&parsed);
  const Owned<GstSDPMessage, gst_sdp_message_free> message(parsed);
  if (!text.empty()) {
    gst_sdp_message_parse_buffer(text.data(), text.size(), parsed);
  }
  Offer offer{text_of(gst_sdp_message_get_attribute_val(parsed, "control")), {}};
  for (guint index = 0; index < gst_sdp_message_medias_len(parsed); ++index) {
    const GstSDPMedia& media = *gst_sdp_message_get_media(parsed, index);
    offer.tracks.push_back({text_of(media.media), read_format(media),
                            text_of(gst_sdp_media_get_attribute_val(&media, "control")),
                            gst_sdp_media_get_attribute_val(&media, "sendonly") != nullptr});
  }
  // ONVIF marks talk-back as "sendonly". A server that marks every track so speaks of itself.
  if (std::ranges::all_of(offer.tracks, &OfferedTrack::talk_back)) {
    std::ranges::for_each(offer.tracks, [](OfferedTrack& track) { track.talk_back = false; });
  }
  return offer;
}

std::string write_sdp(const std::string& title, const Formats& formats) {
  std::string text;
  const auto line = [&text](std::string content) {
    std::erase_if(content, [](char letter) { return g_ascii_iscntrl(letter); });
    text += content + "\r\n";
  };
  for (const std::string& content : std::initializer_list<std::string>{
           "v=0", "o=- 0 0 IN IP4 0.0.0.0", "s=" + title, "c=IN IP4 0.0.0.0", "t=0 0",
           std::string("a=tool:speechprivacy ") + VERSION, "a=control:*", "a=range:npt=now-"}) {
    line(content);
  }
  for (const Track track : kBothTracks) {
    if (const auto& format = formats[track]) {
      const std::string type = std::to_string(format->payload_type);
      line(std::string("m=") + name_of(track) + " 0 RTP/AVP " + type);
      line("a=rtpmap:" + type + " " + format->label());
      if (!format->parameters.empty()) {
        line("a=fmtp:" + type + " " + format->parameters);
      }
      for (const std::string& hint : format->hints) {
        line("a=" + hint);
      }
      line("a=control:" + control_of(track));
    }
  }
  return text;
}

std::string control_of(Track track) { return "trackID=" + std::to_string(track); }

}  // namespace speechprivacy::serve
