# These tests read recordings through the sotto command.
if not is_variable('sotto_tool')
  subdir_done()
endif

life_plugin_code = static_library('life_plugin_code', 'plugin.cpp', dependencies: runtime_dep, pic: true)
life_needs = [sotto_tool, executable('plain_host', 'plain_host.cpp', dependencies: [
  dependency('threads'),
  dependency('dl', required: false),
])]
foreach name : ['first_plugin', 'second_plugin']
  life_needs += shared_module(name,
    link_whole: life_plugin_code,
    dependencies: runtime_dep,
    link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'plugin.map',
    link_depends: 'plugin.map',
  )
endforeach

life_test = executable('life_test',
  'common.cpp', 'crash_test.cpp', 'floor_debug.cpp', 'floor_release.cpp', 'host_test.cpp',
  'life_test.cpp', 'recorder_test.cpp', 'recording_files_test.cpp',
  dependencies: test_dep,
)
test('life', life_test, depends: life_needs, kwargs: test_options)
