rig = declare_dependency(
  link_with: static_library(
    'rig',
    'support/clips.cpp',
    'support/probe.cpp',
    'support/rig.cpp',
    'support/scripted_camera.cpp',
    dependencies: [support, serve_dep],
    override_options: plumbing,
  ),
  dependencies: [support, gtest_main, serve_dep],
)

serve_test = executable(
  'serve_test',
  'cameras_test.cpp',
  'operation_test.cpp',
  'parts_test.cpp',
  dependencies: rig,
  override_options: quick,
)

# These mostly wait, so they are runs of their own that meson can start side by side.
if get_option('b_sanitize') == 'none'
  serve_runs = {'serve-cameras': 'Cameras.*', 'serve': '-Cameras.*'}
else
  serve_runs = {'serve': 'Configuration.*:Packets.*:Headers.*:Outages.Viewers*:Operation.Accounts*:Cameras.Video*'}
endif
foreach name, filter : serve_runs
  test(
    name,
    serve_test,
    args: '--gtest_filter=' + filter,
    depends: program,
    env: {'TOOLS_DIR': tools_dir, 'LSAN_OPTIONS': leak_options},
    priority: 1,
    timeout: 900,
  )
endforeach

# Built on request: see scripts/test-deployment.sh and docs/serve-figures.md.
executable('neighbours_test', 'neighbours_test.cpp', dependencies: rig, override_options: quick, build_by_default: false)
soak_test = executable('soak_test', 'soak_test.cpp', dependencies: rig, override_options: quick, build_by_default: false)
