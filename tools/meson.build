wanted = parts['program']
program_deps = [core_dep, dependency('threads')]
foreach name : ['libavformat', 'libavcodec', 'libavutil', 'libswresample', 'CLI11', 'nlohmann_json', 'cairo']
  program_deps += dependency(name, required: wanted, disabler: true, include_type: 'system')
endforeach

# The program's time goes to the kernel, the codecs and the filter, so these only shorten the build.
# GCC is slow to optimise what it has instrumented. The fuzzer, which needs the speed, takes clang.
plumbing = [gcc_checks_addresses ? 'optimization=0' : 'optimization=1', 'unity=on', 'unity_size=12']

# What `serve` shares with the other commands. Its tests link it too.
program_base = static_library(
  'program_base',
  'program/console.cpp',
  'program/media/converter.cpp',
  include_directories: 'program',
  dependencies: program_deps,
)

subdir('program/serve')

program = executable(
  'speechprivacy',
  'program/main.cpp',
  'program/media/captions.cpp',
  'program/media/containers.cpp',
  'program/media/decoder.cpp',
  'program/media/display_order.cpp',
  'program/media/dv.cpp',
  'program/media/encoder.cpp',
  'program/media/input.cpp',
  'program/media/output.cpp',
  'program/media/truncation.cpp',
  'program/redact/audio_track.cpp',
  'program/redact/command.cpp',
  'program/redact/digest.cpp',
  'program/redact/options.cpp',
  'program/redact/partial_file.cpp',
  'program/redact/picture.cpp',
  'program/redact/plan.cpp',
  'program/redact/recording.cpp',
  'program/redact/report.cpp',
  'program/redact/video_track.cpp',
  'program/score.cpp',
  include_directories: 'program',
  dependencies: serve_dep,
  link_with: [
    program_base,
    # The one part that works on every sample, and so is fully optimised.
    static_library('spectrogram', 'program/redact/spectrogram.cpp', include_directories: 'program', dependencies: program_deps),
  ],
  link_args: sanitized ? [] : [own_runtime, '-Wl,--version-script=' + meson.current_source_dir() / 'program/exports.map'],
  link_depends: 'program/exports.map',
  override_options: plumbing,
  install: true,
)

if not is_disabler(program)
  install_man('program/speechprivacy.1')
endif

tools_dir = meson.current_build_dir()

ladspa_library = disabler()
if cpp.has_header('ladspa.h', required: parts['ladspa'])
  ladspa_library = shared_library(
    'speechprivacy',
    'ladspa/plugin.cpp',
    name_prefix: '',
    cpp_args: licence_definition,
    dependencies: core_dep,
    link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'ladspa/exports.map', stay_loaded, own_runtime, own_unwinder],
    link_depends: 'ladspa/exports.map',
    install: true,
    # Hosts look in lib/ladspa, and not in Debian's folder for each architecture.
    install_dir: get_option('libdir').startswith('lib/') ? 'lib/ladspa' : get_option('libdir') / 'ladspa',
  )
  meson.add_devenv({'LADSPA_PATH': tools_dir}, method: 'prepend')
endif
