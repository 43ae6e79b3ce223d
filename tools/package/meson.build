# What `meson install` puts in place. install.cmake in this folder installs the same.

if floor != ''
  warning('The floor is left out of the installed packages: define SOTTO_FLOOR in each program.')
endif

install_subdir(meson.project_source_root() / 'include/sotto', install_dir: get_option('includedir'))

# Always stale, since it follows folders of headers.
alias_target('packages', custom_target(output: ['cmake', 'pkgconfig', 'sotto'],
  command: [find_program('packages.py'), '@OUTDIR@', meson.project_version(), get_option('prefix'),
    get_option('libdir'), get_option('includedir'),
    compiled_runtime ? import('fs').name(public_lib.full_path()) : 'none',
    sotto_defines, compiled_runtime ? library_defines : [], glog_defines,
    host_machine.system() == 'linux' ? ['-ldl'] : [], link_flags],
  build_always_stale: true,
  install: true,
  install_dir: get_option('libdir'),
  install_tag: 'devel',
))
