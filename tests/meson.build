subdir('fuzz')

check = dependency('check', required: get_option('tests'))
if not check.found()
  subdir_done()
endif

test_dep = declare_dependency(
  link_with: static_library('test_main', 'support/main.c', dependencies: [check, internal_dep]),
  include_directories: include_directories('.'),
  dependencies: [check, internal_dep, opencl],
)

# Keeps the user's own tuning file and program cache out of the tests.
test_env = {
  'XDG_CACHE_HOME': meson.current_build_dir() / 'cache',
  'XDG_DATA_HOME': meson.current_build_dir() / 'data',
}
add_test_setup('default', exclude_suites: ['slow', 'thorough', 'oclgrind'], is_default: true)
add_test_setup('slow')

subdir('problem')
subdir('reference')
subdir('compat')
subdir('kernels')
subdir('runtime')
subdir('abi')
subdir('measure')
subdir('tuning')
subdir('cli')
