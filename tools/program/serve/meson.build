page = configuration_data()
page.set('HTML', import('fs').read('health/status.html'))
page.set('SCRIPT', import('fs').read('health/status.js'))
configure_file(input: 'health/page.h.in', output: 'page.h', configuration: page)

serve_deps = program_deps + dependency('libsodium')
foreach name : ['gstreamer-rtsp-server-1.0', 'gstreamer-rtsp-1.0', 'gstreamer-sdp-1.0', 'libsoup-3.0', 'tomlplusplus']
  serve_deps += dependency(name, required: wanted, disabler: true, include_type: 'system')
endforeach

serve_dep = declare_dependency(
  link_with: static_library(
    'serve',
    'check.cpp',
    'config/config.cpp',
    'config/endpoint.cpp',
    'health/audit_log.cpp',
    'health/http_server.cpp',
    'health/json.cpp',
    'ingest.cpp',
    'publisher.cpp',
    'relay/audio_decoder.cpp',
    'relay/audio_encoder.cpp',
    'relay/audio_path.cpp',
    'relay/microphone.cpp',
    'relay/mount.cpp',
    'relay/relay.cpp',
    'relay/video_path.cpp',
    'rtsp/camera_link.cpp',
    'rtsp/client.cpp',
    'rtsp/outlets.cpp',
    'rtsp/sdp.cpp',
    'rtsp/server.cpp',
    'rtsp/sockets.cpp',
    'rtsp/viewer.cpp',
    'serve.cpp',
    'site.cpp',
    include_directories: '..',
    cpp_args: version_definition,
    dependencies: serve_deps,
    link_with: program_base,
    override_options: plumbing,
  ),
  include_directories: ['.', '..'],
  compile_args: version_definition,
  dependencies: serve_deps,
)
