install_subdir('../include/clpool', install_dir: get_option('includedir'))
doc_dir = get_option('datadir') / 'doc' / 'clpool'
install_subdir('../docs', install_dir: doc_dir)
install_data('../README.md', '../CHANGELOG.md', '../CONTRIBUTING.md', '../LICENSE', install_dir: doc_dir)

import('pkgconfig').generate(
  libclpool,
  description: 'Neural-network pooling and reductions on OpenCL',
  requires: opencl.found() and opencl.type_name() == 'pkgconfig' ? [opencl] : [],
)

# Found from the CMake package's own place where possible, so that an installed tree can be moved.
include_dir = get_option('prefix') / get_option('includedir')
if not get_option('libdir').startswith('/') and not get_option('includedir').startswith('/')
  include_dir = '${_clpool_lib_dir}'
  foreach folder : get_option('libdir').split('/')
    include_dir = include_dir / '..'
  endforeach
  include_dir = include_dir / get_option('includedir')
endif

package_facts = {
  'VERSION': meson.project_version(),
  'MAJOR': meson.project_version().split('.')[0],
  'POINTER_SIZE': cc.sizeof('void *'),
  'INCLUDE_DIR': include_dir,
  'DOC_DIR': get_option('prefix') / doc_dir,
}
# The CMake package names the libraries as Linux does.
foreach name : system == 'linux' ? ['clpoolConfig.cmake', 'clpoolConfigVersion.cmake'] : []
  configure_file(
    input: name + '.in',
    output: name,
    configuration: package_facts,
    install_dir: get_option('libdir') / 'cmake' / 'clpool',
  )
endforeach
install_man(configure_file(input: 'clpool.1.in', output: 'clpool.1', configuration: package_facts))
