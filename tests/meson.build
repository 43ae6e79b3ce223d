# Each folder builds one test program:
#
#   test('filter', executable('filter_test', 'spec_test.cpp', dependencies: test_dep),
#     kwargs: test_options)
#
# `meson test -C BUILD filter` builds and runs it alone. A plugin or a helper program takes
# runtime_dep, which links its own hidden copy of the compiled runtime, or header_only_dep, which is
# much slower to compile; glog_headers_dep adds <glog/logging.h>. List such targets under the test's
# `depends`, and find them with support::built("tests/FOLDER/FILE").

subdir('support')

if not is_variable('sotto_tool')
  warning('The sotto command is not built, so the tests that read recordings are left out.')
endif

test_dep = declare_dependency(dependencies: [support_dep, runtime_dep])
test_options = {'timeout': 600}

foreach folder : [
  'filter', 'record', 'statement', 'output', 'engine', 'process', 'render', 'compat', 'spdlog', 'tools',
  'stress', 'fuzz', 'released',
]
  subdir(folder)
endforeach

driver_python = find_program('python3', version: '>=3.10', required: false)
if driver_python.found()
  test('bench-driver', driver_python, args: ['-B', files('../benchmarks/test_driver.py')],
    kwargs: test_options)
endif
