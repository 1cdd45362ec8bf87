library_sources += files(
  'cker.c',
  'nnapi.c',
  'one.c',
  'onnx.c',
  'onnx_indices.c',
  'pytorch.c',
  'pytorch_pools.c',
  'pytorch_reductions.c',
  'tensorflow.c',
  'tflite.c',
  'tflite_selection.c',
  'translate.c',
)
