gstreamer_deps = []
foreach name : ['gstreamer-1.0', 'gstreamer-base-1.0', 'gstreamer-audio-1.0']
  gstreamer_deps += dependency(name, version: '>=1.22', required: parts['plugin'], disabler: true, include_type: 'system')
endforeach
# GStreamer's macros mix enumerations, and clang blames the code that uses them.
if cpp.get_id() == 'clang'
  gstreamer_deps += declare_dependency(compile_args: '-Wno-deprecated-enum-enum-conversion')
endif

element_base = static_library(
  'element-base',
  'base/alteration_tag.cpp',
  'base/delayed_filter.cpp',
  'base/source_pads.cpp',
  'base/speech_messages.cpp',
  'base/speech_meta.cpp',
  'base/stream_format.cpp',
  'base/timeline.cpp',
  dependencies: [core_dep, gstreamer_deps],
  gnu_symbol_visibility: 'hidden',
)
element_base_dep = declare_dependency(
  link_with: element_base,
  include_directories: '.',
  dependencies: [core_dep, gstreamer_deps],
)

plugin = shared_library(
  'gstspeechprivacy',
  'audiomix_element.cpp',
  'icasep_element.cpp',
  'mixer/branch.cpp',
  'mixer/mixed_stream.cpp',
  'mixer/pairing.cpp',
  'mixer/volume_pad.cpp',
  'plugin.cpp',
  'revmask_element.cpp',
  'separator/messages.cpp',
  'separator/template_file.cpp',
  'speechprivacy_element.cpp',
  'vad_element.cpp',
  'voiceanon_element.cpp',
  cpp_args: [
    '-DPACKAGE="@0@"'.format(meson.project_name()),
    version_definition,
    licence_definition,
  ],
  dependencies: element_base_dep,
  gnu_symbol_visibility: 'hidden',
  # Hidden visibility alone still exports templates from the standard library.
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', own_runtime, own_unwinder],
  link_depends: 'exports.map',
  install: true,
  install_dir: get_option('libdir') / 'gstreamer-1.0',
)
plugin_dir = meson.current_build_dir()
meson.add_devenv({'GST_PLUGIN_PATH': plugin_dir}, method: 'prepend')
