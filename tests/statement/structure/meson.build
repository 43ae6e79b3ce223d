test('structure',
  executable('structure_test', 'structure_test.cpp', 'call_trace_test.cpp', 'span_test.cpp',
    cpp_args: '-DEXAMPLES_ARE_BUILT=@0@'.format(is_variable('rpc_example')),
    dependencies: test_dep),
  depends: get_variable('rpc_example', []),
  kwargs: test_options)

if cxx.has_header('asio.hpp')
  test('asio-hop', executable('asio_hop_test', 'asio_hop_test.cpp', dependencies: test_dep),
    kwargs: test_options)
endif

# The example has standalone Asio, and this has Boost's.
has_ucontext = cxx.has_function('makecontext', prefix: '#include <ucontext.h>')
test('contexts',
  executable('contexts_test', 'logger_test.cpp', 'context_test.cpp', 'conditions_test.cpp',
    has_ucontext ? ['fiber_test.cpp', 'glog_fiber_test.cpp'] : [],
    cxx.has_header('boost/asio/co_spawn.hpp') ? 'asio_test.cpp' : [],
    include_directories: include_directories('../../../examples'),
    dependencies: [test_dep, glog_headers_dep]),
  depends: [get_variable('service_example', []), get_variable('fibers_example', []),
    get_variable('sotto_tool', [])],
  kwargs: test_options)
