rig = declare_dependency(
  link_with: static_library(
    'rig',
    'support/clips.cpp',
    'support/probe.cpp',
    'support/rig.cpp',
    'support/scripted_camera.cpp',
    dependencies: [support, serve_dep],
    override_options: ['optimization=1'],
  ),
  dependencies: [support, gtest_main, serve_dep],
)

executable('soak_test', 'soak_test.cpp', dependencies: rig, override_options: quick, build_by_default: false)
