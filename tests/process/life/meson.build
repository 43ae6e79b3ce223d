# These tests read recordings through the sotto command.
if not is_variable('sotto_tool')
  subdir_done()
endif

# A sanitizer has an operator new of its own, so its tests skip this program.
allocator_host = []
if get_option('b_sanitize') == 'none'
  allocator_host = executable('allocator_host', 'allocator_host.cpp',
    dependencies: [runtime_dep, glog_headers_dep])
endif

life_test = executable('life_test',
  'allocator_test.cpp', 'common.cpp', 'crash_test.cpp', 'ending_test.cpp',
  'floor_debug.cpp', 'floor_release.cpp', 'fork_test.cpp', 'host_test.cpp', 'plugin_test.cpp',
  'life_test.cpp', '../../recorder/recorder_test.cpp', '../../recorder/recording_files_test.cpp',
  '../../recorder/ended_recordings_test.cpp', '../../recorder/other_outputs_test.cpp',
  dependencies: test_dep,
)
test('life', life_test, depends: [sotto_tool, plugins, plain_host, allocator_host],
  priority: 2, kwargs: test_options)
