cli11_dep = dependency('CLI11', version: '>=2.1', include_type: 'system', required: false,
  allow_fallback: get_option('tool').enabled())
get_option('tool').require(cli11_dep.found(),
  error_message: 'it needs CLI11 2.1 or later: install libcli11-dev (Debian, Ubuntu) or cli11-devel')

# The readers, which the tests and the fuzz targets use too.
readers_dep = declare_dependency(
  include_directories: 'command',
  dependencies: header_only_dep,
  link_with: static_library('readers', 'command/compact_decoder.cpp', 'command/compact_tables.cpp',
    'command/recording_reader.cpp',
    dependencies: header_only_dep, build_by_default: false),
)

if cli11_dep.found()
  sotto_tool = executable('sotto',
    'command/commands.cpp',
    'command/connection.cpp',
    'command/dump.cpp',
    'command/fields.cpp',
    'command/filter.cpp',
    'command/help.cpp',
    'command/live.cpp',
    'command/log_reader.cpp',
    'command/main.cpp',
    'command/process_group.cpp',
    'command/processes.cpp',
    'command/records.cpp',
    'command/series.cpp',
    'command/sources.cpp',
    'command/spans.cpp',
    'command/stats.cpp',
    'command/table.cpp',
    'command/terminal.cpp',
    'command/threads.cpp',
    'command/times.cpp',
    'command/top.cpp',
    'command/trace.cpp',
    dependencies: [runtime_dep, readers_dep, cli11_dep],
    install: true,
  )
endif
