library_sources += files(
  'onnx.c',
  'translate.c',
)
