test('structure',
  executable('structure_test', 'structure_test.cpp', 'call_trace_test.cpp',
    cpp_args: '-DEXAMPLES_ARE_BUILT=@0@'.format(is_variable('rpc_example')),
    dependencies: test_dep),
  depends: get_variable('rpc_example', []),
  kwargs: test_options)
