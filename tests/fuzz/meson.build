if not is_variable('readers_dep')
  subdir_done()
endif

# ./dev fuzz builds and runs these. They are compiled here too, so that they keep up with the headers.
static_library('fuzz_targets', 'spec.cpp', 'pattern.cpp', 'recording.cpp', 'compact.cpp',
  'request.cpp', 'lines.cpp', 'filters.cpp',
  dependencies: readers_dep,
)
