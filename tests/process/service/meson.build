# It replaces clock_gettime, so it is a program of its own.
test('service',
  executable('service_test', 'dated_test.cpp', 'delivery_test.cpp', 'content_test.cpp',
    'redaction_test.cpp', dependencies: test_dep),
  kwargs: test_options)
