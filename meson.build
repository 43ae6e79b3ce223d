project('sotto', 'cpp',
  version: run_command('tools/package/version.py', check: true).stdout().strip(),
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'warning_level=3', 'pkgconfig.relocatable=true'],
)

cxx = meson.get_compiler('cpp')
add_project_arguments(cxx.get_supported_arguments('-Wshadow', '-Wconversion'), language: 'cpp')

# Reading the header makes Meson configure again when the version changes.
import('fs').read('include/sotto/version.hpp')

fmt_dep = dependency('fmt', version: '>=9.1', include_type: 'system', required: false,
  allow_fallback: true)
if not fmt_dep.found()
  error('sotto needs fmt 9.1 or later: install libfmt-dev (Debian, Ubuntu), fmt-devel or fmt')
endif

# Only headers are needed, and newer Mesons do not find a Boost that has no libraries.
stacktrace = get_option('stacktrace')
boost_dep = dependency('boost', include_type: 'system',
  required: stacktrace.disabled() ? stacktrace : false)
has_stacktrace = stacktrace.require(
  stacktrace.allowed() and cxx.has_header('boost/stacktrace/safe_dump_to.hpp', dependencies: boost_dep),
  error_message: 'it needs the headers of Boost: install libboost-dev (Debian, Ubuntu) or boost-devel',
).allowed()

libbacktrace = get_option('libbacktrace').require(has_stacktrace,
  error_message: 'it needs the stacktrace feature, and so Boost',
).disable_auto_if(host_machine.system() != 'linux')
libbacktrace_dep = cxx.find_library('backtrace',
  required: libbacktrace.disabled() ? libbacktrace : false)
libbacktrace.require(libbacktrace_dep.found(),
  error_message: 'it needs libbacktrace: install g++ (Debian, Ubuntu) or libbacktrace')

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

# One for each part that a program may do without. CMakeLists.txt has the same list.
library_sources = files(
  'tools/package/runtime.cpp',
  'tools/package/glog.cpp',
  'tools/package/tvm.cpp',
)

# What the library is compiled with, for detail/port/linkage.hpp to compare with each source file.
probe = {
  'prefix': '#include <sotto/detail/base/abi.hpp>\n#include <sotto/detail/base/sanitizer.hpp>',
  'include_directories': include_directories('include'),
  'args': get_option('b_sanitize') == 'none' ? [] : ['-fsanitize=' + get_option('b_sanitize')],
}
fmt_version = (fmt_dep.version() + '.0').split('.')
library_defines = [
  '-DSOTTO_PACKAGE_ABI=' + cxx.get_define('SOTTO_DETAIL_LIBRARY_ABI', kwargs: probe),
  '-DSOTTO_PACKAGE_FMT=@0@'.format(
    fmt_version[0].to_int() * 10000 + fmt_version[1].to_int() * 100 + fmt_version[2].to_int()),
  '-DSOTTO_PACKAGE_SANITIZER=' + cxx.get_define('SOTTO_DETAIL_SANITIZER', kwargs: probe),
]

# Meson does not optimise by default, and a library that is built to be installed must not be slow.
only_to_install = not meson.is_subproject() and get_option('tests').disabled()
optimization = only_to_install and get_option('optimization') == '0' ? ['optimization=2'] : []

# Static, because modules that each hold a copy still share one state.
library_options = {
  'cpp_args': library_defines + '-DSOTTO_SEPARATE_RUNTIME',
  'dependencies': header_only_dep,
  'gnu_symbol_visibility': 'hidden',
  'pic': true,
  'override_options': optimization + 'unity=off',
  'install': compiled_runtime and not meson.is_subproject(),
}
runtime_lib = static_library('sotto', library_sources, build_by_default: compiled_runtime,
  kwargs: library_options)
runtime_dep = declare_dependency(
  compile_args: library_defines,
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
gflags = get_option('gflags')
gflags_dep = dependency('gflags', include_type: 'system', allow_fallback: gflags.enabled(),
  required: gflags.disabled() ? gflags : false)
gflags.require(gflags_dep.found(),
  error_message: 'it needs gflags: install libgflags-dev (Debian, Ubuntu) or gflags-devel')
glog_defines = gflags_dep.found() ? ['-DSOTTO_USE_GFLAGS=1'] : []
sotto_glog_dep = declare_dependency(
  compile_args: glog_defines,
  dependencies: [glog_headers_dep, sotto_dep, gflags_dep],
)
meson.override_dependency('sotto-glog', sotto_glog_dep)

spdlog_headers_dep = declare_dependency(
  include_directories: include_directories('include/sotto/compat/for_spdlog',
    is_system: include_type_is_system),
)
# A library of its own, since its symbols have the same names as the real spdlog's.
spdlog_lib = static_library('sotto-spdlog', 'tools/package/spdlog.cpp',
  build_by_default: library_options['install'], kwargs: library_options)
sotto_spdlog_dep = declare_dependency(
  link_with: compiled_runtime ? spdlog_lib : [],
  dependencies: [spdlog_headers_dep, sotto_dep],
)
meson.override_dependency('sotto-spdlog', sotto_spdlog_dep)

# Never a system folder, since those are searched after TVM's own.
tvm_headers_dep = declare_dependency(
  include_directories: include_directories('include/sotto/compat/for_tvm'),
)
meson.override_dependency('sotto-tvm',
  declare_dependency(dependencies: [tvm_headers_dep, sotto_dep]))

if not meson.is_subproject()
  subdir('tools/package')
endif

foreach option, folder : {'tool': 'tools', 'examples': 'examples', 'tests': 'tests'}
  if get_option(option).disable_auto_if(meson.is_subproject()).allowed()
    subdir(folder)
  endif
endforeach
