clpool_on_idle_device = executable(
  'clpool-on-idle-device',
  'idle_device.c',
  objects: clpool.extract_all_objects(recursive: false),
  link_args: '-Wl,--wrap=clp_clEnqueueNDRangeKernel',
  dependencies: internal_dep,
)
clpool_with_own_memory = executable(
  'clpool-with-own-memory',
  'own_memory.c',
  objects: clpool.extract_all_objects(recursive: false),
  link_args: '-Wl,--wrap=clp_clGetDeviceInfo',
  dependencies: internal_dep,
)
command_env = test_env + {
  'CLPOOL': clpool.full_path(),
  'CLPOOL_RUNNER': meson.get_external_property('runner', ''),
  'CLPOOL_ON_IDLE_DEVICE': clpool_on_idle_device.full_path(),
  'CLPOOL_WITH_OWN_MEMORY': clpool_with_own_memory.full_path(),
  'SANITIZED': (get_option('b_sanitize') != 'none').to_string(),
  'VERSION': meson.project_version(),
}
command_test = {
  'workdir': meson.current_source_dir(),
  'env': command_env,
  'depends': [clpool, clpool_on_idle_device, clpool_with_own_memory],
  'timeout': 600,
}
with_numpy = find_program('with_numpy.sh')
unittest = ['-B', '-m', 'unittest']
foreach name : ['usage', 'npy', 'outputs', 'run', 'workload'] + (is_linux ? ['devices', 'programs'] : [])
  test(name, with_numpy, args: unittest + ['test_' + name], suite: 'cli', kwargs: command_test)
endforeach
