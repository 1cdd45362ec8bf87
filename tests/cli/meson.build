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
foreach name : ['usage', 'npy', 'outputs', 'run', 'workload', 'devices', 'programs']
  test(
    name,
    find_program('with_numpy.sh'),
    args: ['-B', '-m', 'unittest', 'test_' + name],
    workdir: meson.current_source_dir(),
    env: test_env + {
      'CLPOOL': clpool.full_path(),
      'CLPOOL_ON_IDLE_DEVICE': clpool_on_idle_device.full_path(),
      'CLPOOL_WITH_OWN_MEMORY': clpool_with_own_memory.full_path(),
      'SANITIZED': (get_option('b_sanitize') != 'none').to_string(),
      'VERSION': meson.project_version(),
    },
    depends: [clpool, clpool_on_idle_device, clpool_with_own_memory],
    suite: 'cli',
    timeout: 600,
  )
endforeach
