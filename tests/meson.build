subdir('fuzz')

check = dependency('check', required: get_option('tests'), static: is_windows)
if not check.found()
  subdir_done()
endif

# What needs fork, signals, the loader's variables or PoCL's own files runs only on Linux.
is_linux = system == 'linux'
if is_windows
  # Check takes its messages for those of an older printf.
  check = declare_dependency(dependencies: check, compile_args: '-Wno-format')
endif

test_dep = declare_dependency(
  link_with: static_library('test_main', 'support/folders.c', 'support/main.c', dependencies: [check, internal_dep]),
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

subdir('base')
subdir('problem')
subdir('reference')
subdir('compat')
subdir('kernels')
subdir('runtime')
if is_linux
  subdir('abi')
endif
subdir('measure')
subdir('tuning')
subdir('cli')
