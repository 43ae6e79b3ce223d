test('render',
  executable('render_test', 'text_and_json_test.cpp', 'pattern_test.cpp', 'nested_test.cpp',
    'numbers_test.cpp', 'collector_formats_test.cpp', 'time_zone_test.cpp',
    'thread_name_test.cpp', dependencies: test_dep),
  depends: plugins, kwargs: test_options)
