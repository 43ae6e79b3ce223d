project('consumer', 'cpp', default_options: ['cpp_std=c++20', 'werror=true'])

# Warnings that sotto's own build does not ask for.
add_project_arguments('-Wold-style-cast', '-Wswitch-default', '-Wundef', language: 'cpp')

executable('app', 'app.cpp', dependencies: dependency('sotto'))
executable('glog_app', 'glog_app.cpp', dependencies: dependency('sotto-glog'))
