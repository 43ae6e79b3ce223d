test('statement',
  executable('statement_test',
    'macros_test.cpp', 'user_code_test.cpp', 'checks_test.cpp', 'compiled_out_test.cpp',
    'levels_test.cpp', 'sites_test.cpp', 'short_names.cpp',
    dependencies: test_dep),
  kwargs: test_options)

plain_build = get_option('b_sanitize') == 'none' and not meson.is_cross_build()

# It replaces malloc, as the sanitizers do.
if plain_build and cxx.has_function('__libc_malloc')
  test('allocation', executable('allocation_test', 'allocation_test.cpp', dependencies: test_dep),
    kwargs: test_options)
endif

# It runs g++ and Clang itself, so one build is enough; others can pass `--no-suite compiler`.
if plain_build and host_machine.system() == 'linux'
  test('generated-code',
    executable('compiler_test', 'compiler/compiler_test.cpp', dependencies: support_dep),
    suite: 'compiler', priority: 1, kwargs: test_options)
endif

subdir('structure')
subdir('types')
