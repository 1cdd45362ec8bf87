tuning_args = [
  '-DVERSION_1_FILE="@0@"'.format(meson.current_source_dir() / 'version1.json'),
  '-DRELEASED_FILE="@0@"'.format(meson.current_source_dir() / 'released.json'),
  '-DSHIPPED_FILE="@0@"'.format(meson.project_source_root() / 'tuning/shipped.json'),
]
tuning_support = static_library('tuning_support', 'invented.c', 'simulator.c', dependencies: test_dep)
tuning_program = {'c_args': tuning_args, 'link_with': tuning_support, 'dependencies': test_dep}
tuning_test = {'env': test_env, 'suite': 'tuning', 'timeout': 900}

foreach name : ['document', 'lookup', 'search'] + (is_linux ? ['saving'] : [])
  program = executable('test_' + name, 'test_@0@.c'.format(name), kwargs: tuning_program)
  test('tuning_' + name, program, kwargs: tuning_test)
endforeach

program = executable(
  'test_device',
  'test_device.c',
  '../../host/cli/device.c',
  '../../host/cli/progress.c',
  '../../host/cli/report.c',
  '../../host/cli/tune.c',
  '../../host/cli/tune_progress.c',
  '../../host/cli/tune_stop.c',
  '../../host/cli/warnings.c',
  '../../host/cli/workload.c',
  console_sources,
  link_args: '-Wl,--wrap=clp_plan_from_recipe',
  kwargs: tuning_program,
)
test('tuning_device', program, kwargs: tuning_test)

if not is_linux
  subdir_done()
endif

clpool_on_stuck_device = executable(
  'clpool-on-stuck-device',
  'stuck_device.c',
  objects: clpool.extract_all_objects(recursive: false),
  link_args: '-Wl,--wrap=clp_plan_from_recipe',
  dependencies: internal_dep,
)
stuck_env = {'CLPOOL_ON_STUCK_DEVICE': clpool_on_stuck_device.full_path()}
test(
  'tuning_command',
  python,
  args: [files('test_command.py'), clpool],
  depends: clpool_on_stuck_device,
  kwargs: tuning_test + {'env': test_env + stuck_env},
)

if clblast.found()
  program = executable('test_blas', 'test_blas.c', export_dynamic: true, kwargs: tuning_program)
  test('clblast_gemv', program, kwargs: tuning_test + {'env': test_env + {'CK_RUN_CASE': 'gemv'}})
  # PoCL takes about a minute to compile each of CLBlast's GEMM routines.
  slow_test = tuning_test + {'suite': 'slow'}
  test('clblast_gemm', program, kwargs: slow_test + {'env': test_env + {'CK_RUN_CASE': 'gemm'}})
  program = executable(
    'classifier_head',
    '../../examples/classifier_head.c',
    dependencies: [clpool_dep, clblast, libm],
  )
  test('classifier_head', program, kwargs: slow_test)
endif
