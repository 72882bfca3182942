wanted = parts['tests']
gtest = dependency('gtest', required: wanted, disabler: true)
gtest_main = dependency('gtest_main', required: wanted, disabler: true)
gst_check = dependency('gstreamer-check-1.0', required: wanted, disabler: true, include_type: 'system')
sndfile = dependency('sndfile', required: wanted, disabler: true)
soxr = dependency('soxr', required: wanted, disabler: true)

# Test code itself need not be fast, and compiles much sooner this way.
quick = ['optimization=0', 'unity=on', 'unity_size=12']

leak_options = 'suppressions=' + meson.current_source_dir() / 'leaks.supp'

support = declare_dependency(
  link_with: static_library(
    'support',
    'support/arrays.cpp',
    'support/signals.cpp',
    'support/workshop.cpp',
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
    'lib/anonymiser_test.cpp',
    'lib/channels_test.cpp',
    'lib/detector_test.cpp',
    'lib/masker_test.cpp',
    'lib/network_test.cpp',
    'lib/privacy_test.cpp',
    'lib/redactor_test.cpp',
    'lib/scene_test.cpp',
    'lib/score_test.cpp',
    'lib/separator_test.cpp',
    'lib/stream_test.cpp',
    cpp_args: simd_targets,
    dependencies: [support, gtest_main, core_deps],
    override_options: quick,
  ),
  env: {'LSAN_OPTIONS': leak_options},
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
    cpp_args: '-DEXAMPLES_DIR="@0@"'.format(meson.project_source_root() / 'examples'),
    dependencies: [support, gtest_main, dependency('nlohmann_json', required: wanted, disabler: true)],
    override_options: quick,
  ),
  # FFmpeg and PipeWire cannot load a plugin that is built with sanitizers.
  args: get_option('b_sanitize') == 'none' ? [] : ['--gtest_filter=-LadspaHost.*'],
  depends: [program, ladspa_library],
  env: {'TOOLS_DIR': tools_dir, 'LSAN_OPTIONS': leak_options},
  timeout: 900,
)

test(
  'gst',
  executable(
    'gst_test',
    'gst/composable_test.cpp',
    'gst/contract_test.cpp',
    'gst/failure_test.cpp',
    'gst/harness.cpp',
    'gst/mixer_test.cpp',
    'gst/random_walk_test.cpp',
    'gst/speechprivacy_test.cpp',
    'gst/unmixing_test.cpp',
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
    'LSAN_OPTIONS': leak_options,
  },
  timeout: 600,
)

# Built on request: see docs/testing.md.
executable(
  'gst_long_test',
  'gst/endurance_test.cpp',
  'gst/harness.cpp',
  'gst/threads_test.cpp',
  dependencies: [support, gst_check, element_base_dep],
  override_options: ['optimization=1'],
  build_by_default: false,
)
shared_module(
  'glib_for_tsan',
  'support/glib_for_tsan.cpp',
  cpp_args: '-fno-sanitize=all',
  link_args: '-fno-sanitize=all',
  dependencies: gst_check.partial_dependency(compile_args: true),
  build_by_default: false,
)

# These run GStreamer's own programs, which cannot load a plugin that is built with sanitizers.
if get_option('b_sanitize') == 'none'
  mock_camera = executable(
    'mock_camera',
    'examples/mock_camera.cpp',
    dependencies: dependency('gstreamer-rtsp-server-1.0', required: wanted, disabler: true, include_type: 'system'),
  )
  test(
    'examples',
    executable(
      'examples_test',
      'examples/camera_test.cpp',
      'examples/launch_lines_test.cpp',
      dependencies: [support, gtest_main],
      override_options: quick,
    ),
    depends: [plugin, vms_ingest, mock_camera],
    env: {
      'GST_PLUGIN_PATH': plugin_dir,
      'GST_REGISTRY': meson.current_build_dir() / 'examples-registry.bin',
      'TOOLS_DIR': ':'.join([meson.project_source_root() / 'examples', examples_build_dir, meson.current_build_dir()]),
    },
    timeout: 600,
  )
  test(
    'docs',
    find_program('docs/commands_test.sh'),
    args: meson.project_build_root(),
    depends: [plugin, program, ladspa_library, shared_core, mock_camera],
    timeout: 600,
  )
endif

subdir('serve')
subdir('fuzz')

# scripts/test-install.sh builds it against the installed library. This gives clang-tidy its flags.
executable('catching_host', 'catching_host.cpp', dependencies: [core_dep, gtest], build_by_default: false)
