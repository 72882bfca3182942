project(
  'speechprivacy',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  # Precompiled headers shorten side builds. They would hide missing includes, and stop clang-tidy.
  default_options: ['buildtype=release', 'warning_level=2', 'b_pch=false'],
)

cpp = meson.get_compiler('cpp')
# The cross compiler that tests the arm64 build is a release behind.
least_gcc = meson.is_cross_build() ? '15' : '16'
least_version = {'gcc': least_gcc, 'clang': '22'}.get(cpp.get_id(), '0')
if cpp.version().version_compare('<' + least_version)
  error('this is @0@ @1@, and GCC 16 or clang 22 is needed: see docs/install.md'.format(cpp.get_id(), cpp.version()))
endif

add_project_arguments(
  # Debian 12's meson has no cpp_std for it.
  '-std=c++23',
  # These let loops vectorise. Unlike -ffast-math they keep NaN checks and the host's FP mode.
  cpp.get_supported_arguments('-fno-math-errno', '-fno-trapping-math', '-fopenmp-simd'),
  # Settings are given by naming only the fields that differ from their defaults.
  '-Wno-missing-field-initializers',
  # Makes it an error to include any of the few parts of Eigen that are under the LGPL.
  '-DEIGEN_MPL2_ONLY',
  language: 'cpp',
)

version_definition = '-DVERSION="@0@"'.format(meson.project_version())
# Linking FFTW puts a whole binary under the GPL.
licence_definition = '-DBINARY_LICENCE="@0@"'.format(get_option('fft') == 'fftw' ? 'GPL' : 'MIT/X11')

# Hosts unload libraries, but FFTW keeps pointers into the thread library that ours load.
stay_loaded = '-Wl,-z,nodelete'

# Debian 12's C++ runtime is too old for GCC 16's code, so whatever is installed brings its own.
# libgcc.a has the conversions that std::format needs, but no unwinder. The sanitizers need the
# shared runtime.
sanitized = get_option('b_sanitize') != 'none'
own_runtime = sanitized ? [] : ['-static-libstdc++', '-lgcc', '-Wl,--gc-sections']
# GStreamer brings libunwind. A host that loaded libstdc++ first, as Python does with NumPy, would
# unwind a plugin's exceptions half with that and half with libgcc, and crash.
own_unwinder = sanitized ? [] : ['-static-libgcc']

gcc_checks_addresses = cpp.get_id() == 'gcc' and get_option('b_sanitize').contains('address')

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
