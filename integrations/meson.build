# One executable zip file, so that it runs from anywhere.
custom_target(
  'clpool-layers',
  output: 'clpool-layers',
  command: [
    python, '-m', 'zipapp', meson.current_source_dir() / 'layers',
    '--main', 'clpool_layers.command:main',
    '--python', '/usr/bin/env python3',
    '--output', '@OUTPUT@',
  ],
  depend_files: files(
    'layers/clpool_layers/__init__.py',
    'layers/clpool_layers/command.py',
    'layers/clpool_layers/layer.py',
    'layers/clpool_layers/onnx_affine.py',
    'layers/clpool_layers/onnx_graph.py',
    'layers/clpool_layers/onnx_layers.py',
    'layers/clpool_layers/onnx_norms.py',
    'layers/clpool_layers/sizes.py',
    'layers/clpool_layers/tflite_layers.py',
    'layers/clpool_layers/tflite_shapes.py',
    'layers/clpool_layers/verdict.py',
  ),
  build_by_default: true,
  install: true,
  install_dir: get_option('bindir'),
)

subdir('onnxruntime')
if get_option('python')
  subdir('python')
endif
