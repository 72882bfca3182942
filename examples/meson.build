gstreamer_app = dependency('gstreamer-app-1.0', include_type: 'system')

vms_ingest = executable(
  'vms-ingest',
  'vms_ingest/audio_track.cpp',
  'vms_ingest/connection.cpp',
  'vms_ingest/main.cpp',
  dependencies: gstreamer_app,
)
examples_build_dir = meson.current_build_dir()
