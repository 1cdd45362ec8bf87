tuning_test_args = ['-DVERSION_1_FILE="@0@"'.format(meson.current_source_dir() / 'version1.json')]
foreach name : ['document']
  test(
    'tuning_' + name,
    executable(
      'test_' + name,
      'test_@0@.c'.format(name),
      c_args: tuning_test_args,
      dependencies: test_dep,
    ),
    env: test_env,
    suite: 'tuning',
    timeout: 900,
  )
endforeach
