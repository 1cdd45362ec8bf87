test(
  'compat',
  executable(
    'test_compat',
    'suite.c',
    'test_mobile.c',
    'test_onnx.c',
    'test_pytorch.c',
    dependencies: test_dep,
  ),
)
