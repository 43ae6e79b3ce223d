types_plugin = shared_module('types_plugin', 'plugin.cpp', name_prefix: '', name_suffix: 'so',
  dependencies: runtime_dep, gnu_symbol_visibility: 'hidden')

# It skips the values of nlohmann/json and of Eigen where those are not installed.
test('positions', executable('positions_test', 'positions_test.cpp', dependencies: test_dep),
  kwargs: test_options)

test('types',
  executable('types_test', 'standard_test.cpp', 'without_fmt_headers.cpp', 'describe_test.cpp',
    cpp_args: '-DTOOL_IS_BUILT=@0@'.format(is_variable('sotto_tool')),
    dependencies: [test_dep, cxx.find_library('dl', required: false)]),
  depends: [types_plugin, get_variable('sotto_tool', [])],
  kwargs: test_options)
