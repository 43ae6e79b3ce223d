if is_variable('sotto_tool')
  tools_test = executable('tools_test', 'command_test.cpp', 'compact_log_test.cpp', 'compact_test.cpp',
    'damage_test.cpp', 'sample.cpp', 'search_test.cpp', 'spans_test.cpp', 'shared_log_test.cpp',
    'open_spans_test.cpp', 'stored_logs_test.cpp',
    '../../tools/command/series.cpp',
    '../../tools/command/times.cpp',
    dependencies: [test_dep, glog_headers_dep, readers_dep],
  )
  test('tools', tools_test, depends: sotto_tool, kwargs: test_options)

  live_host = executable('live_host', 'live_host.cpp', dependencies: [runtime_dep, glog_headers_dep])
  test('live', executable('live_test', 'live_test.cpp', 'control_socket_test.cpp',
      'many_processes_test.cpp',
      '../../tools/command/connection.cpp', include_directories: '../../tools/command', dependencies: test_dep),
    depends: [sotto_tool, live_host, compat_helpers[0]], kwargs: test_options)
endif
