rpc_example = executable('rpc', 'main.cpp', dependencies: runtime_dep)
