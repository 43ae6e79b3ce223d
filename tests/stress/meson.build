if is_variable('sotto_tool')
  test('stress', executable('stress_test', 'kill_test.cpp', dependencies: test_dep),
    depends: sotto_tool, kwargs: test_options)
endif
