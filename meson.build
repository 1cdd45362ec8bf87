project(
  'clpool',
  'c',
  version: '1.1.0',
  license: 'Apache-2.0',
  meson_version: '>= 0.61',
  default_options: ['c_std=c11', 'buildtype=debugoptimized', 'warning_level=3'],
)

cc = meson.get_compiler('c')
python = find_program('python3')
is_windows = host_machine.system() == 'windows'
# Both keep the reference rounding as it is written.
if cc.get_argument_syntax() == 'msvc'
  add_project_arguments(
    '/fp:precise',
    '/utf-8',
    '-D_CRT_NONSTDC_NO_WARNINGS',
    '-D_CRT_SECURE_NO_WARNINGS',
    cc.get_id() == 'msvc' ? ['/experimental:c11atomics'] : ['/clang:-ffp-contract=off'],
    language: 'c',
  )
else
  add_project_arguments(
    '-ffp-contract=off',
    host_machine.system() == 'darwin' ? '-D_DARWIN_C_SOURCE' : '-D_GNU_SOURCE',
    cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wvla'),
    language: 'c',
  )
endif

# clpool loads OpenCL at run time. Only programs that call it themselves link it.
opencl = dependency('OpenCL', required: false)
opencl_headers = opencl.partial_dependency(compile_args: true, includes: true)
if not cc.has_header('CL/cl.h', dependencies: opencl_headers)
  opencl_headers = dependency('OpenCL-Headers')
endif
# What the system lacks is fetched, as subprojects/ says.
jansson = dependency('jansson')
xxhash = dependency('libxxhash')
libm = cc.find_library('m', required: false)
clblast = dependency('clblast', required: get_option('clblast'))
if clblast.found()
  add_project_arguments('-DCLP_HAVE_CLBLAST', language: 'c')
endif

public_includes = include_directories('include')
private_includes = include_directories('include', 'host', 'kernels_cl')
library_dependencies = [opencl_headers, jansson, xxhash]
if is_windows
  library_dependencies += [cc.find_library('advapi32'), cc.find_library('shell32')]
else
  library_dependencies += [
    dependency('threads'),
    libm,
    cc.find_library('dl', required: false),
  ]
endif
if clblast.found()
  # host/runtime/blas.c loads it on demand.
  library_dependencies += clblast.partial_dependency(compile_args: true, includes: true)
endif
embed = [python, files('scripts/embed.py')]

# Each folder adds its files to these.
library_sources = []
command_sources = []
subdir('kernels_cl')
subdir('host')

libclpool = both_libraries(
  'clpool',
  library_sources,
  include_directories: private_includes,
  dependencies: library_dependencies,
  c_args: '-DCLPOOL_BUILDING',
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)
clpool_dep = declare_dependency(
  link_with: get_option('default_library') == 'static' ? libclpool.get_static_lib() : libclpool,
  include_directories: public_includes,
  dependencies: [opencl, opencl_headers],
)
meson.override_dependency('clpool', clpool_dep)

# For the command and the tests, which also use what the library does not export.
internal_dep = declare_dependency(
  link_with: libclpool.get_static_lib(),
  include_directories: private_includes,
  dependencies: library_dependencies,
)
clpool = executable(
  'clpool',
  command_sources,
  dependencies: internal_dep,
  install: true,
  install_tag: get_option('python') ? 'python-runtime' : 'runtime',
)

subdir('integrations')
subdir('packaging')
if not meson.is_subproject()
  if system == 'linux'
    subdir('tuning/peers')
    subdir('tuning/gpu/driver')
  endif
  subdir('examples')
  subdir('tests')
endif
