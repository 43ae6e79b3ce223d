if host_machine.system() != 'windows'
  executable('compiler', 'main.cpp', dependencies: runtime_dep)
endif
