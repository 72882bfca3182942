fs = import('fs')

core_deps = [
  dependency('eigen3', include_type: 'system'),
  dependency('libhwy', version: '>=1.0.3', include_type: 'system'),
  dependency('libsodium'),
]
if get_option('fft') == 'fftw'
  core_deps += [dependency('fftw3f'), cpp.find_library('fftw3f_threads'), dependency('threads')]
endif

# The copy makes ninja configure again, and so hash again, whenever the weights change.
weights_source = 'speechprivacy/detect/weights.bin'
configure_file(input: weights_source, output: 'weights.bin', copy: true)
weights = static_library(
  'weights',
  'speechprivacy/detect/model.cpp',
  cpp_args: [
    '-DWEIGHTS_PATH="@0@"'.format(meson.current_build_dir() / 'weights.bin'),
    '-DWEIGHTS_BYTES=@0@'.format(fs.size(weights_source)),
    '-DWEIGHTS_SHA256="@0@"'.format(fs.hash(weights_source, 'sha256')),
  ],
)

simd_targets = [
  '-DHWY_WANT_AVX3_DL',
  # The kernels keep vectors in arrays, which needs vectors of a fixed size. Arm gets NEON instead.
  '-DHWY_DISABLED_TARGETS=(HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)',
]

core_args = [simd_targets, cpp.get_supported_arguments('-fno-semantic-interposition')]

# Instrumented, the kernels take most of the tests' time, though every frame touches the same
# addresses. scripts/fuzz.sh checks them, on each instruction set.
network = static_library(
  'network',
  'speechprivacy/detect/network.cpp',
  cpp_args: [core_args, gcc_checks_addresses ? ['-fno-sanitize=all', '-O2'] : []],
  dependencies: core_deps,
)

core = static_library(
  'speechprivacy',
  'speechprivacy/adaptive/adaptive_cutter.cpp',
  'speechprivacy/adaptive/canceller.cpp',
  'speechprivacy/adaptive/cells.cpp',
  'speechprivacy/adaptive/change_finder.cpp',
  'speechprivacy/adaptive/noise_identifier.cpp',
  'speechprivacy/anonymise/anonymiser.cpp',
  'speechprivacy/anonymise/chorus.cpp',
  'speechprivacy/anonymise/envelope.cpp',
  'speechprivacy/anonymise/mcadams.cpp',
  'speechprivacy/anonymise/pitch.cpp',
  'speechprivacy/anonymise/pseudo_voice.cpp',
  'speechprivacy/anonymise/resynth.cpp',
  'speechprivacy/anonymise/talker.cpp',
  'speechprivacy/anonymise/vocoder.cpp',
  'speechprivacy/anonymise/voice_changer.cpp',
  'speechprivacy/detect/analyser.cpp',
  'speechprivacy/detect/detector.cpp',
  'speechprivacy/detect/features.cpp',
  'speechprivacy/detect/gate.cpp',
  'speechprivacy/detect/variance_detector.cpp',
  'speechprivacy/detect/variance_test.cpp',
  'speechprivacy/ica/block_stream.cpp',
  'speechprivacy/ica/even_cutter.cpp',
  'speechprivacy/ica/fastica.cpp',
  'speechprivacy/ica/kernel_ica.cpp',
  'speechprivacy/ica/solver.cpp',
  'speechprivacy/ica/whitener.cpp',
  'speechprivacy/iva/evidence.cpp',
  'speechprivacy/iva/iva.cpp',
  'speechprivacy/mask/masker.cpp',
  'speechprivacy/mask/murmur.cpp',
  'speechprivacy/mask/reverberation.cpp',
  'speechprivacy/mask/scramble.cpp',
  'speechprivacy/mix/remix.cpp',
  'speechprivacy/privacy_filter.cpp',
  'speechprivacy/privacy_path.cpp',
  'speechprivacy/redact/redactor.cpp',
  'speechprivacy/score/resample.cpp',
  'speechprivacy/score/scores.cpp',
  'speechprivacy/scrub/noise_floor.cpp',
  'speechprivacy/scrub/random.cpp',
  'speechprivacy/scrub/scrubber.cpp',
  'speechprivacy/scrub/shout_marker.cpp',
  'speechprivacy/separate/high_range.cpp',
  'speechprivacy/separate/separation.cpp',
  'speechprivacy/separate/separator.cpp',
  'speechprivacy/spatial/direction_finder.cpp',
  'speechprivacy/spatial/downmix.cpp',
  'speechprivacy/spatial/place.cpp',
  'speechprivacy/spatial/reference.cpp',
  'speechprivacy/spatial/residuals.cpp',
  'speechprivacy/spectral/bands.cpp',
  'speechprivacy/spectral/fft.cpp',
  'speechprivacy/spectral/fft_@0@.cpp'.format(get_option('fft')),
  'speechprivacy/spectral/resynthesis.cpp',
  'speechprivacy/spectral/stft.cpp',
  'speechprivacy/stream/format.cpp',
  'speechprivacy/stream/hop_processor.cpp',
  'speechprivacy/stream/input_history.cpp',
  'speechprivacy/stream/pcm_stream.cpp',
  cpp_args: core_args,
  cpp_pch: 'pch/core.h',
  dependencies: core_deps,
  link_whole: [network, weights],
)

shared_core = shared_library(
  'speechprivacy',
  link_whole: core,
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'exports.map', stay_loaded, own_runtime],
  link_depends: 'exports.map',
  version: meson.project_version(),
  install: true,
)

# Linked statically, the plugin works from any prefix without a library search path.
core_dep = declare_dependency(link_with: core, include_directories: '.')
meson.override_dependency('speechprivacy', core_dep)

install_headers(
  'speechprivacy/detect/hop_report.h',
  'speechprivacy/mask/level.h',
  'speechprivacy/privacy_filter.h',
  'speechprivacy/score/scores.h',
  'speechprivacy/stream/activity.h',
  'speechprivacy/stream/encoding.h',
  'speechprivacy/stream/format.h',
  'speechprivacy/stream/hop.h',
  'speechprivacy/stream/hop_processor.h',
  'speechprivacy/stream/pcm_stream.h',
  'speechprivacy/stream/processor.h',
  preserve_path: true,
)
import('pkgconfig').generate(shared_core, description: 'Takes the words out of live sound and leaves the scene')
