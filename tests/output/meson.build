test('sink',
  executable('sink_test',
    'file_test.cpp', 'file_fault_test.cpp', 'retention_test.cpp', 'sink_test.cpp',
    'console_and_syslog_test.cpp',
    dependencies: test_dep),
  kwargs: test_options)
