word_index = executable('word_index',
  'word_index/main.cpp',
  'word_index/index.cpp',
  'word_index/scanner.cpp',
  dependencies: runtime_dep,
)

executable('shop', 'shop.cpp', dependencies: runtime_dep)

subdir('compiler')
subdir('rpc')
subdir('private_log')
subdir('python')
subdir('service')
