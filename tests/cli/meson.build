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
foreach name : ['usage', 'npy', 'outputs', 'run', 'large', 'workload'] + (is_linux ? ['devices', 'programs'] : [])
  test(name, with_numpy, args: unittest + ['test_' + name], suite: 'cli', kwargs: command_test)
endforeach
test(
  'check_cases',
  executable('test_check_cases', 'check_cases.c', '../../host/cli/check_cases.c', dependencies: test_dep),
  suite: 'cli',
)
if not is_linux
  subdir_done()
endif

stand_in = shared_module('stand_in', 'stand_in.c', dependencies: internal_dep.partial_dependency(compile_args: true, includes: true))
driver_test = command_test + {
  'env': command_env + {'STAND_IN_DRIVER': stand_in.full_path()},
  'depends': [clpool, stand_in],
}
test('drivers', with_numpy, args: unittest + ['test_drivers.NoOpenCl', 'test_drivers.Faults'], suite: 'cli', kwargs: driver_test)
foreach name, tests : {'primitives': 'EveryPrimitive', 'check': 'Check'}
  test(name, with_numpy, args: unittest + ['test_drivers.' + tests], suite: 'thorough', kwargs: driver_test)
endforeach
