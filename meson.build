project('sotto', 'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'warning_level=3', 'pkgconfig.relocatable=true'],
)

cxx = meson.get_compiler('cpp')
add_project_arguments(cxx.get_supported_arguments('-Wshadow', '-Wconversion'), language: 'cpp')

fmt_dep = dependency('fmt', version: '>=9.1', include_type: 'system')

# Only headers are needed, and newer Mesons do not find a Boost that has no libraries.
stacktrace = get_option('stacktrace')
boost_dep = dependency('boost', include_type: 'system',
  required: stacktrace.disabled() ? stacktrace : false)
has_stacktrace = cxx.has_header('boost/stacktrace/safe_dump_to.hpp', dependencies: boost_dep,
  required: stacktrace)

libbacktrace = get_option('libbacktrace').require(has_stacktrace,
  error_message: 'it needs the stacktrace feature, and so Boost')
libbacktrace_dep = cxx.find_library('backtrace',
  required: libbacktrace.disable_auto_if(host_machine.system() != 'linux'))

system_deps = [dependency('threads'), dependency('dl', required: false)]

# Both are always stated, so that a consumer behaves as configured whatever headers it can see.
sotto_defines = [
  '-DSOTTO_USE_STACKTRACE=@0@'.format(has_stacktrace.to_int()),
  '-DSOTTO_USE_LIBBACKTRACE=@0@'.format(libbacktrace_dep.found().to_int()),
]

# A parent project's warning flags are meant for its own code.
include_type_is_system = meson.is_subproject()

header_only_dep = declare_dependency(
  include_directories: include_directories('include', is_system: include_type_is_system),
  compile_args: sotto_defines,
  dependencies: [fmt_dep, boost_dep, libbacktrace_dep, system_deps],
)

compiled_runtime = get_option('runtime') == 'compiled'

# Static, because modules that each hold a copy still share one state.
runtime_lib = static_library('sotto', 'tools/package/runtime.cpp',
  cpp_args: '-DSOTTO_SEPARATE_RUNTIME',
  dependencies: header_only_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  build_by_default: compiled_runtime,
  install: compiled_runtime and not meson.is_subproject(),
)
runtime_dep = declare_dependency(
  compile_args: '-DSOTTO_SEPARATE_RUNTIME',
  dependencies: header_only_dep,
  link_with: runtime_lib,
)

floor = get_option('floor')
sotto_dep = declare_dependency(
  compile_args: floor == '' ? [] : ['-DSOTTO_FLOOR="@0@"'.format(floor.replace('\\', '/'))],
  dependencies: compiled_runtime ? runtime_dep : header_only_dep,
)
meson.override_dependency('sotto', sotto_dep)

glog_headers_dep = declare_dependency(
  include_directories: include_directories('include/sotto/compat',
    is_system: include_type_is_system),
)
gflags_dep = dependency('gflags', include_type: 'system', required: get_option('gflags'))
glog_defines = gflags_dep.found() ? ['-DSOTTO_USE_GFLAGS=1'] : []
sotto_glog_dep = declare_dependency(
  compile_args: glog_defines,
  dependencies: [glog_headers_dep, sotto_dep, gflags_dep],
)
meson.override_dependency('sotto-glog', sotto_glog_dep)

if not meson.is_subproject()
  subdir('tools/package')
endif

foreach option, folder : {'tool': 'tools', 'examples': 'examples', 'tests': 'tests'}
  if get_option(option).disable_auto_if(meson.is_subproject()).allowed()
    subdir(folder)
  endif
endforeach
