library_sources += files(
  'cker.c',
  'nnapi.c',
  'one.c',
  'onnx.c',
  'pytorch.c',
  'tensorflow.c',
  'tflite.c',
  'translate.c',
)
