test('filter',
  executable('filter_test', 'spec_test.cpp', 'spec_property_test.cpp', dependencies: test_dep),
  kwargs: test_options)
