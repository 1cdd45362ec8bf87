test(
  'measure',
  executable('test_measure', 'test_measure.c', stream_sources, dependencies: test_dep),
  env: test_env,
  suite: 'measure',
  timeout: 300,
)
if not is_linux
  subdir_done()
endif
test(
  'bench_command',
  python,
  args: [files('test_bench_command.py'), clpool],
  env: test_env,
  suite: 'measure',
  timeout: 300,
)
test(
  'bench_reports',
  python,
  args: ['-B', files('test_reports.py')],
  env: {'PYTHONPATH': meson.project_source_root() / 'tuning'},
  suite: 'measure',
)
test('manual', python, args: ['-B', files('test_manual.py')], suite: 'measure')
test(
  'gpu_checks',
  find_program('../cli/with_numpy.sh'),
  args: ['-B', files('test_gpu_checks.py')],
  env: {'PYTHONPATH': meson.project_source_root() / 'tuning'},
  suite: 'measure',
)
test(
  'ptx_interpreter',
  find_program('../cli/with_numpy.sh'),
  args: ['-B', files('test_ptx_interpreter.py')],
  env: {'PYTHONPATH': meson.project_source_root() / 'tuning'},
  suite: 'measure',
)
