project('xxhash', 'c', version: '0.8.1', license: 'BSD-2-Clause', default_options: ['warning_level=0', 'werror=false'])

xxhash_dep = declare_dependency(
  link_with: static_library('xxhash', 'xxhash.c', gnu_symbol_visibility: 'hidden'),
  include_directories: include_directories('.', is_system: true),
)

# A wheel holds this code, so it holds the notice too.
install_data('LICENSE', install_dir: get_option('datadir') / 'doc' / 'clpool', rename: 'LICENSE.xxhash', install_tag: 'python-runtime')
