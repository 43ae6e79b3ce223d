test('async', executable('async_test', 'async_test.cpp', dependencies: test_dep),
  kwargs: test_options)

# It replaces clock_gettime, so it is a program of its own.
if host_machine.system() == 'linux'
  test('clock', executable('clock_test', 'clock_test.cpp', dependencies: test_dep),
    kwargs: test_options)
endif
