# What tools/evaluation/benchmark.py runs, with the tests' cameras and viewers for `serve`.
alias_target(
  'benchmarks',
  soak_test,
  executable(
    'stream_host',
    'stream_host.cpp',
    dependencies: [gst_check, core_deps, dependency('CLI11', required: wanted, disabler: true, include_type: 'system')],
    override_options: ['optimization=1'],
    build_by_default: false,
  ),
  executable(
    'network_peak',
    'network_peak.cpp',
    cpp_args: simd_targets,
    dependencies: [core_dep, core_deps],
    build_by_default: false,
  ),
)
foreach folder : ['tools/benchmark', 'tests', 'tests/serve']
  meson.add_devenv({'PATH': meson.project_build_root() / folder}, method: 'append')
endforeach
