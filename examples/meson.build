gstreamer_app = dependency('gstreamer-app-1.0', required: parts['plugin'], disabler: true, include_type: 'system')

vms_ingest = executable(
  'vms-ingest',
  'vms_ingest/audio_track.cpp',
  'vms_ingest/connection.cpp',
  'vms_ingest/main.cpp',
  dependencies: gstreamer_app,
  build_by_default: not meson.is_subproject(),
)

# Its own meson.build shows how a project of its own would build it.
executable('filter', 'library/filter.cpp', dependencies: core_dep, build_by_default: false)

examples_build_dir = meson.current_build_dir()
