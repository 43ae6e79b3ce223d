# The script `run` says what this folder holds. Only this file may follow changes to the build.
released_programs = [
  executable('app', 'main.cpp', 'statements.cpp', 'outputs.cpp', 'floor.cpp', 'glog.cpp',
    'glog_release.cpp', 'tvm.cpp', 'requests.cpp', 'service.cpp', 'spdlog.cpp',
    cpp_args: gflags_dep.found() ? ['-DSOTTO_USE_GFLAGS=1'] : [],
    link_with: spdlog_lib,
    dependencies: [runtime_dep, glog_headers_dep, spdlog_headers_dep, gflags_dep],
    override_options: ['debug=true', 'optimization=0', 'b_ndebug=false']),
]

# What the transcripts may ask for with "# needs:".
released_features = []
if is_variable('sotto_tool')
  released_programs += sotto_tool
  released_features += 'tool'
endif
if gflags_dep.found()
  released_features += 'gflags'
endif
if libbacktrace_dep.found()
  released_features += 'libbacktrace'
endif

# These compile the back end again, so the builds with sanitizers leave them out.
if get_option('b_sanitize') == 'none' and not meson.is_cross_build()
  by_hand = {
    'include_directories': include_directories('../../include', '../../include/sotto/compat'),
    'dependencies': [fmt_dep, dependency('threads'), dependency('dl', required: false)],
    'override_options': ['debug=false', 'optimization=0', 'b_ndebug=false'],
  }
  released_programs += [
    executable('header_only', 'by_hand.cpp', cpp_args: '-DSOTTO_FLOOR=info', kwargs: by_hand),
    executable('separate', 'by_hand.cpp', 'runtime.cpp', kwargs: by_hand,
      cpp_args: ['-DSOTTO_SEPARATE_RUNTIME', '-DSOTTO_USE_STACKTRACE=0']),
  ]
  released_features += 'by-hand'
endif

# Meson names the emulator to a script only if a program for the other machine is among its arguments.
test('released', find_program('run'),
  args: [meson.current_build_dir(), meson.project_build_root() / 'tools/sotto', released_features,
    released_programs[0]],
  depends: released_programs, protocol: 'tap', kwargs: test_options)

subdir('mixed')
