# Only the command needs these libraries. Without one of them it is left out, unless it was asked for.
tool_deps = {}
foreach name, need : {
  'CLI11': ['2.1', 'libcli11-dev', 'cli11-devel'],
  'simdjson': ['3.0', 'libsimdjson-dev', 'simdjson-devel'],
  'libarchive': ['3.4', 'libarchive-dev', 'libarchive-devel'],
}
  library = dependency(name, version: '>=' + need[0], include_type: 'system', required: false,
    allow_fallback: get_option('tool').enabled())
  get_option('tool').require(library.found(),
    error_message: 'it needs @0@ @1@ or later: install @2@ (Debian, Ubuntu) or @3@'.format(
      name, need[0], need[1], need[2]))
  if not library.found()
    subdir_done()
  endif
  tool_deps += {name: library}
endforeach

# Meson does not optimise by default, and a command that is built to be installed must not be slow.
# The readers are a library, since the tests and the fuzz targets use them too.
readers_dep = declare_dependency(
  include_directories: 'command',
  dependencies: header_only_dep,
  link_with: static_library('readers',
    'command/compact_decoder.cpp',
    'command/compact_tables.cpp',
    'command/json_reader.cpp',
    'command/line_formats.cpp',
    'command/line_parser.cpp',
    'command/recording_reader.cpp',
    dependencies: [header_only_dep, tool_deps['simdjson']],
    override_options: optimization,
    build_by_default: false,
  ),
)

sotto_tool = executable('sotto',
  'command/connection.cpp',
  'command/decompressor.cpp',
  'command/dump.cpp',
  'command/explain.cpp',
  'command/fields.cpp',
  'command/filter.cpp',
  'command/help.cpp',
  'command/list.cpp',
  'command/live.cpp',
  'command/log_reader.cpp',
  'command/main.cpp',
  'command/process_group.cpp',
  'command/processes.cpp',
  'command/records.cpp',
  'command/series.cpp',
  'command/source_names.cpp',
  'command/sources.cpp',
  'command/spans.cpp',
  'command/stats.cpp',
  'command/table.cpp',
  'command/terminal.cpp',
  'command/threads.cpp',
  'command/times.cpp',
  'command/top.cpp',
  'command/trace.cpp',
  dependencies: [runtime_dep, readers_dep, tool_deps['CLI11'], tool_deps['libarchive']],
  override_options: optimization,
  install: true,
)

# The command prints its own man page and completions.
if meson.can_run_host_binaries()
  foreach form, place : {
    'man': [get_option('mandir') / 'man1', 'sotto.1'],
    'zsh': [get_option('datadir') / 'zsh/site-functions', '_sotto'],
    'bash': [get_option('datadir') / 'bash-completion/completions', 'sotto.bash'],
  }
    custom_target(output: place[1], command: [sotto_tool, 'help', '--as', form], capture: true,
      install: true, install_dir: place[0])
  endforeach
endif
