project(
  'speechprivacy',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  # Precompiled headers shorten side builds. They would hide missing includes, and stop clang-tidy.
  default_options: ['buildtype=release', 'cpp_std=c++20', 'warning_level=2', 'b_pch=false'],
)

cpp = meson.get_compiler('cpp')
add_project_arguments(
  # These let loops vectorise. Unlike -ffast-math they keep NaN checks and the host's FP mode.
  cpp.get_supported_arguments('-fno-math-errno', '-fno-trapping-math', '-fopenmp-simd'),
  # Settings are given by naming only the fields that differ from their defaults.
  '-Wno-missing-field-initializers',
  # Makes it an error to include any of the few parts of Eigen that are under the LGPL.
  '-DEIGEN_MPL2_ONLY',
  language: 'cpp',
)
# Without this, GCC 12 at -O3 can take a loop of the SSE4 kernels for a null access, and then
# drops the call to a whole layer. The network test on each SIMD target catches it.
add_project_arguments('-fno-delete-null-pointer-checks', language: 'cpp')

version_definition = '-DVERSION="@0@"'.format(meson.project_version())
# Linking FFTW puts a whole binary under the GPL.
licence_definition = '-DBINARY_LICENCE="@0@"'.format(get_option('fft') == 'fftw' ? 'GPL' : 'MIT/X11')

# Hosts unload libraries, but FFTW keeps pointers into the thread library that ours load.
stay_loaded = '-Wl,-z,nodelete'

# A project that takes this one in gets only the library, unless it asks for more.
parts = {}
foreach name : ['plugin', 'program', 'ladspa', 'tests']
  parts += {name: get_option(name).disable_auto_if(meson.is_subproject())}
endforeach

subdir('lib')
subdir('gst')
subdir('tools')
subdir('examples')
subdir('tests')
subdir('tools/benchmark')
