# Only the headers are needed: the runtime hands the plug-in its functions.
wanted = get_option('onnxruntime')
if wanted.disabled()
  subdir_done()
endif
if get_option('onnxruntime_include') != ''
  onnxruntime = declare_dependency(compile_args: ['-isystem', get_option('onnxruntime_include')])
else
  onnxruntime = dependency('libonnxruntime', version: '>= 1.23', include_type: 'system', required: wanted)
  if not onnxruntime.found()
    subdir_done()
  endif
  onnxruntime = onnxruntime.partial_dependency(compile_args: true, includes: true)
endif
# This function arrived in 1.23.
if not cc.has_member('OrtApi', 'Node_GetEpName', prefix: '#include <onnxruntime_c_api.h>', dependencies: onnxruntime)
  if wanted.auto() and get_option('onnxruntime_include') == ''
    subdir_done()
  endif
  error('the plug-in needs onnxruntime_c_api.h from ONNX Runtime 1.23 or later: check -Donnxruntime_include')
endif

shared_module(
  'clpool_onnxruntime',
  'attributes.c',
  'claim.c',
  'factory.c',
  'group.c',
  'kernel.c',
  'merged_axes.c',
  'node.c',
  'operands.c',
  'options.c',
  'ort.c',
  'plan_cache.c',
  'problem.c',
  'provider.c',
  'small_input.c',
  'spelled_norm.c',
  'tensor.c',
  include_directories: private_includes,
  dependencies: [onnxruntime, library_dependencies],
  link_with: libclpool.get_static_lib(),
  gnu_symbol_visibility: 'hidden',
  # The library's own symbols stay inside. Unloading would take the OpenCL loader from under the
  # driver's threads.
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-z,nodelete'],
  install: true,
)
