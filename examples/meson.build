# Keeps the user's own tuning file and program cache out of the tests.
example_env = {
  'XDG_CACHE_HOME': meson.current_build_dir() / 'cache',
  'XDG_DATA_HOME': meson.current_build_dir() / 'data',
}
foreach name : ['one_call'] + (opencl.found() ? ['own_queue', 'sample_token'] : [])
  example = executable(name, name + '.c', dependencies: [clpool_dep, libm])
  test(name, example, env: example_env, suite: 'examples', timeout: 300)
endforeach
