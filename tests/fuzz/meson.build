# Built on request, by scripts/fuzz.sh. Only clang can link it.
executable(
  'fuzzer',
  'file_targets.cpp',
  'main.cpp',
  'network_targets.cpp',
  '../../gst/separator/template_file.cpp',
  '../../tools/program/media/captions.cpp',
  '../../tools/program/media/decoder.cpp',
  '../../tools/program/media/dv.cpp',
  '../../tools/program/media/input.cpp',
  '../../tools/program/media/truncation.cpp',
  '../../tools/program/redact/digest.cpp',
  '../../tools/program/redact/options.cpp',
  include_directories: ['..', '../../gst'],
  dependencies: serve_dep,
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)
