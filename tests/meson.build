wanted = get_option('tests')
gtest = dependency('gtest', required: wanted, disabler: true)
gtest_main = dependency('gtest_main', required: wanted, disabler: true)
gst_check = dependency('gstreamer-check-1.0', required: wanted, disabler: true, include_type: 'system')
sndfile = dependency('sndfile', required: wanted, disabler: true)
soxr = dependency('soxr', required: wanted, disabler: true)

# Test code itself need not be fast, and compiles much sooner this way.
quick = ['optimization=0']

leak_suppressions = 'suppressions=' + meson.current_source_dir() / 'leaks.supp'

support = declare_dependency(
  link_with: static_library(
    'support',
    'support/signals.cpp',
    dependencies: [core_dep, gtest, sndfile, soxr],
    override_options: ['optimization=1'],
  ),
  include_directories: '.',
  compile_args: '-DTEST_DATA_DIR="@0@"'.format(meson.current_source_dir() / 'data'),
  dependencies: [core_dep, gtest],
)

test(
  'lib',
  executable(
    'lib_test',
    'lib/channels_test.cpp',
    'lib/chorus_test.cpp',
    'lib/network_test.cpp',
    'lib/privacy_test.cpp',
    'lib/redactor_test.cpp',
    'lib/scene_test.cpp',
    'lib/score_test.cpp',
    'lib/stream_test.cpp',
    cpp_args: simd_targets,
    dependencies: [support, gtest_main, core_deps],
    override_options: quick,
  ),
  timeout: 600,
)

# It counts calls to the allocator, which the sanitizers replace.
if get_option('b_sanitize') == 'none'
  test(
    'memory',
    executable('memory_test', 'lib/memory_test.cpp', dependencies: [support, gtest_main], override_options: quick),
    timeout: 600,
  )
endif

test(
  'tools',
  executable(
    'tools_test',
    'tools/ladspa_test.cpp',
    'tools/redact_files_test.cpp',
    'tools/redact_media_test.cpp',
    'tools/score_test.cpp',
    'tools/workshop.cpp',
    cpp_args: '-DEXAMPLES_DIR="@0@"'.format(meson.project_source_root() / 'examples'),
    dependencies: [support, gtest_main, dependency('nlohmann_json', required: wanted, disabler: true)],
    override_options: quick,
  ),
  # FFmpeg and PipeWire cannot load a plugin that is built with sanitizers.
  args: get_option('b_sanitize') == 'none' ? [] : ['--gtest_filter=-LadspaHost.*'],
  depends: [program, ladspa_library],
  env: {'TOOLS_DIR': tools_dir, 'LSAN_OPTIONS': leak_suppressions},
  timeout: 900,
)

test(
  'gst',
  executable(
    'gst_test',
    'gst/contract_test.cpp',
    'gst/failure_test.cpp',
    'gst/harness.cpp',
    'gst/speechprivacy_test.cpp',
    dependencies: [support, gst_check, element_base_dep],
    override_options: quick,
  ),
  depends: plugin,
  env: {
    'GST_PLUGIN_PATH': plugin_dir,
    'GST_REGISTRY': meson.current_build_dir() / 'registry.bin',
    # A scanner process of its own could not load a plugin built with sanitizers.
    'GST_REGISTRY_FORK': 'no',
    'GST_TRACERS': 'leaks',
    'G_DEBUG': 'fatal-warnings',
    'G_SLICE': 'always-malloc',
    'LSAN_OPTIONS': leak_suppressions,
  },
  timeout: 600,
)
