test('record',
  executable('record_test', 'codec_property_test.cpp', 'ring_test.cpp', dependencies: test_dep),
  kwargs: test_options)
