compat_sources = files('dialects_test.cpp', 'glog_scenarios.cpp', 'glog_release_scenarios.cpp',
  'glog_hooks_test.cpp', 'glog_hook_scenarios.cpp', 'tvm_scenarios.cpp',
  'tvm_release_scenarios.cpp', 'tvm_custom_scenarios.cpp')
compat_helpers = [
  shared_module('glog_plugin', 'glog_plugin.cpp', dependencies: [runtime_dep, glog_headers_dep],
    gnu_symbol_visibility: 'hidden', name_suffix: 'so'),
  executable('for_glog_07', 'glog_07_program.cpp', dependencies: [runtime_dep, glog_headers_dep]),
]

foreach name, defines : {'for_tvm_21': ['-DTVM_VERSION="0.21.0"'],
  'for_tvm_26': ['-DTVM_VERSION="0.26.0"', '-DTVM_RUNTIME_DLL=']}
  compat_helpers += executable(name, 'newer_tvm/program.cpp', cpp_args: defines,
    include_directories: 'newer_tvm', dependencies: [runtime_dep, tvm_headers_dep])
endforeach

# The comparison is with glog 0.6, built for this standard library and with gflags.
real_glog_dep = dependency('libglog', version: ['>=0.6', '<0.7'], include_type: 'system',
  required: false)
real_glog_links = real_glog_dep.found() and gflags_dep.found() and cxx.links('''
  #include <glog/logging.h>
  int main(int argc, char**) { CHECK_EQ(gflags::GetArgvs().size(), argc + 0u); }''',
  dependencies: [real_glog_dep, gflags_dep], name: 'the real glog')
if real_glog_links
  compat_sources += files('same_as_glog_test.cpp')
  glog_program = files('glog_program.cpp', 'glog_extensions.cpp')
  # It has flags of its own, and gives them to gflags before the program can.
  closed_library = shared_library('closed_glog', 'glog_plugin.cpp', cpp_args: '-DSOTTO_USE_GFLAGS=1',
    link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'glog_plugin.map',
    dependencies: [runtime_dep, glog_headers_dep, gflags_dep])
  compat_helpers += [
    executable('with_closed_library', 'glog_library_user.cpp', cpp_args: '-DSOTTO_USE_GFLAGS=1',
      link_with: closed_library, dependencies: [runtime_dep, glog_headers_dep, gflags_dep]),
    # ThreadSanitizer would report glog's own lock order.
    executable('on_glog', glog_program,
      cpp_args: ['-w', '-fno-sanitize=all', '-DGLOG_CUSTOM_PREFIX_SUPPORT'],
      link_args: '-fno-sanitize=all', dependencies: [real_glog_dep, gflags_dep]),
    executable('on_sotto', glog_program, cpp_args: '-DSOTTO_USE_GFLAGS=1',
      dependencies: [runtime_dep, glog_headers_dep, gflags_dep]),
  ]
else
  warning('glog 0.6 or gflags is missing, so sotto is not compared with glog')
endif

test('compat',
  executable('compat_test', compat_sources,
    dependencies: [test_dep, glog_headers_dep, tvm_headers_dep]),
  depends: compat_helpers, kwargs: test_options)
