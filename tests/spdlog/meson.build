dialect_dep = declare_dependency(link_with: spdlog_lib,
  dependencies: [spdlog_headers_dep, runtime_dep])

spdlog_sources = files('dialect_test.cpp', 'interface_test.cpp', 'queued_test.cpp',
  'bridge_test.cpp')
spdlog_helpers = [
  shared_module('plugin', 'plugin.cpp', dependencies: dialect_dep,
    gnu_symbol_visibility: 'hidden', name_suffix: 'so'),
  executable('own_level_names', 'own_level_names.cpp',
    dependencies: dialect_dep),
  get_variable('sotto_tool', []),
]

# It must have been built for this standard library and this fmt.
real_spdlog_dep = dependency('spdlog', version: '>=1.10', include_type: 'system', required: false)
real_spdlog_links = real_spdlog_dep.found() and fmt_is_installed and cxx.links('''
  #include <spdlog/common.h>
  int main() { spdlog::level::from_str("info"); }''',
  dependencies: real_spdlog_dep, name: 'the real spdlog')
if real_spdlog_links
  spdlog_sources += files('same_as_spdlog_test.cpp')
  spdlog_helpers += [
    executable('on_spdlog', 'program.cpp', cpp_args: ['-w', '-fno-sanitize=all'],
      link_args: '-fno-sanitize=all', dependencies: real_spdlog_dep),
    executable('on_sotto', 'program.cpp', dependencies: dialect_dep),
    executable('bridged_spdlog', 'bridged_spdlog.cpp', dependencies: [runtime_dep, real_spdlog_dep]),
  ]
else
  warning('spdlog is missing, so sotto is not compared with it')
endif

# Debian 12's Abseil has no log library. ./dev test installs a newer one here.
abseil = meson.project_source_root() / 'build/abseil'
if real_spdlog_links and import('fs').is_dir(abseil) and not meson.is_cross_build()
  abseil_flags = ['-L' + abseil / 'lib']
  foreach part : ['log_globals', 'log_initialize', 'log_internal_log_sink_set', 'log_internal_message',
    'log_sink', 'time', 'vlog_config_internal']
    abseil_flags += '-labsl_' + part
  endforeach
  spdlog_helpers += executable('bridged_abseil', 'bridged_abseil.cpp',
    cpp_args: ['-isystem', abseil / 'include'], link_args: abseil_flags,
    build_rpath: abseil / 'lib', dependencies: runtime_dep)
endif

test('spdlog', executable('spdlog_test', spdlog_sources, dependencies: [dialect_dep, test_dep]),
  depends: spdlog_helpers, kwargs: test_options)
