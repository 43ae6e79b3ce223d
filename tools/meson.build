cli11_dep = dependency('CLI11', version: '>=2.1', include_type: 'system',
  required: get_option('tool'))

if cli11_dep.found()
  sotto_tool = executable('sotto', 'main.cpp', 'commands.cpp',
    cpp_args: '-DSOTTO_TOOL_VERSION="@0@"'.format(meson.project_version()),
    dependencies: [header_only_dep, cli11_dep],
    install: true,
  )
endif
