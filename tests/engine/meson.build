test('routing',
  executable('routing_test', 'routing_test.cpp', 'engine_test.cpp', dependencies: test_dep),
  depends: get_variable('private_log_example', []),
  kwargs: test_options)

if host_machine.system() == 'linux'
  test('faults', executable('faults_test', 'stall_test.cpp', 'host_fault_test.cpp',
      'independence_test.cpp',
      dependencies: test_dep),
    priority: 1, kwargs: test_options)
endif

test('async',
  executable('async_test', 'async_test.cpp', 'waiting_test.cpp', 'writer_test.cpp',
    dependencies: test_dep),
  kwargs: test_options)

# It replaces clock_gettime, so it is a program of its own.
if host_machine.system() == 'linux'
  test('clock', executable('clock_test', 'clock_test.cpp', dependencies: test_dep),
    kwargs: test_options)
endif
