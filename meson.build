project('sotto', 'cpp',
  version: run_command('tools/package/version.py', check: true).stdout().strip(),
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'warning_level=3', 'default_library=static'],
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

# Without this, a module would export libbacktrace and the archives' copies of the standard
# library's templates. glog's archive is left out, since modules share its flags.
is_elf = host_machine.system() not in ['windows', 'cygwin', 'darwin']
link_flags = is_elf ? [
  '-Wl,--exclude-libs,libsotto.a:libsotto-spdlog.a:libsotto-tvm.a:libbacktrace.a'] : []

# A parent project's warning flags are meant for its own code.
include_type_is_system = meson.is_subproject()

header_only_dep = declare_dependency(
  include_directories: include_directories('include', is_system: include_type_is_system),
  compile_args: sotto_defines,
  link_args: link_flags,
  dependencies: [fmt_dep, boost_dep, libbacktrace_dep, system_deps],
)

compiled_runtime = get_option('runtime') == 'compiled'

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

library_flags = library_defines + '-DSOTTO_SEPARATE_RUNTIME'
library_options = {
  'dependencies': header_only_dep,
  'gnu_symbol_visibility': 'inlineshidden',
  'override_options': optimization + 'unity=off',
}
# A unique symbol would keep a plugin that links the archive loaded.
no_unique_symbols = cxx.get_supported_arguments('-fno-gnu-unique')
installs_libraries = compiled_runtime and not meson.is_subproject()

# A DLL cannot run the back end's threads.
kind = host_machine.system() == 'windows' ? 'static' : get_option('default_library')

# The command, the examples and the tests link this one, whichever kind was asked for.
installs_archive = installs_libraries and kind != 'shared'
runtime_lib = static_library('sotto', 'tools/package/runtime.cpp', kwargs: library_options,
  cpp_args: [library_flags, no_unique_symbols, '-DSOTTO_DETAIL_STATIC_LIBRARY'], pic: true,
  build_by_default: installs_archive, install: installs_archive)
runtime_dep = declare_dependency(
  compile_args: library_defines,
  dependencies: header_only_dep,
  link_with: runtime_lib,
)

public_lib = runtime_lib
if compiled_runtime and kind != 'static'
  version = meson.project_version().split('.')
  exports = meson.current_source_dir() / 'tools/package/exports.map'
  # A parent installs it too, since its programs do not run without it.
  public_lib = shared_library('sotto', 'tools/package/runtime.cpp', kwargs: library_options,
    cpp_args: library_flags, link_depends: exports,
    link_args: is_elf ? ['-Wl,--version-script=' + exports] : [],
    version: meson.project_version(), soversion: version[0] + '.' + version[1], install: true)
endif

# A dialect's library is always static, and is compiled only to be linked or installed.
dialect_libs = {}
foreach name : ['glog', 'spdlog', 'tvm']
  dialect_libs += {name: static_library('sotto-' + name, 'tools/package' / name + '.cpp',
    cpp_args: [library_flags, name == 'glog' ? [] : no_unique_symbols], pic: true,
    build_by_default: installs_libraries, install: installs_libraries, kwargs: library_options)}
endforeach

floor = get_option('floor')
sotto_dep = declare_dependency(
  compile_args: floor == '' ? [] : ['-DSOTTO_FLOOR="@0@"'.format(floor.replace('\\', '/'))],
  dependencies: not compiled_runtime ? header_only_dep : declare_dependency(
    compile_args: library_defines, dependencies: header_only_dep, link_with: public_lib),
)
meson.override_dependency('sotto', sotto_dep)

glog_headers_dep = declare_dependency(
  include_directories: include_directories('include/sotto/compat',
    is_system: include_type_is_system),
  compile_args: compiled_runtime ? ['-DSOTTO_PACKAGE_GLOG'] : [],
  link_with: compiled_runtime ? dialect_libs['glog'] : [],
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
spdlog_lib = dialect_libs['spdlog']
sotto_spdlog_dep = declare_dependency(
  compile_args: '-DSPDLOG_FMT_EXTERNAL',
  link_with: compiled_runtime ? spdlog_lib : [],
  dependencies: [spdlog_headers_dep, sotto_dep],
)
meson.override_dependency('sotto-spdlog', sotto_spdlog_dep)

# Never a system folder, since those are searched after TVM's own.
tvm_headers_dep = declare_dependency(
  include_directories: include_directories('include/sotto/compat/for_tvm'),
  compile_args: compiled_runtime ? ['-DSOTTO_PACKAGE_TVM'] : [],
  link_with: compiled_runtime ? dialect_libs['tvm'] : [],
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
