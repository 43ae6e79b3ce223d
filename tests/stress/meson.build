if is_variable('sotto_tool')
  stress_plugin = shared_module('stress_plugin', 'plugin.cpp', kwargs: module_options)
  test('stress',
    executable('stress_test', 'change_test.cpp', 'kill_test.cpp', dependencies: test_dep),
    depends: [sotto_tool, stress_plugin], kwargs: test_options)
endif
