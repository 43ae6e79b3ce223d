test('settings',
  executable('settings_test', 'as_typed_test.cpp', 'variables_test.cpp', 'watch_test.cpp',
    dependencies: test_dep),
  kwargs: test_options)
