project('jansson', 'c', version: '2.14', license: 'MIT', default_options: ['warning_level=0', 'werror=false'])

has_atomics = meson.get_compiler('c').get_argument_syntax() == 'gcc' ? 1 : 0
configure_file(
  input: 'src/jansson_config.h.in',
  output: 'jansson_config.h',
  configuration: {
    'json_inline': 'inline',
    'json_have_long_long': 1,
    'json_have_localeconv': 1,
    'json_have_atomic_builtins': has_atomics,
    'json_have_sync_builtins': 0,
  },
)

# How it seeds its hash tables.
features = {'HAVE_STDINT_H': 1, 'INITIAL_HASHTABLE_ORDER': 3, 'HAVE_ATOMIC_BUILTINS': has_atomics == 1}
if host_machine.system() == 'windows'
  features += {'USE_WINDOWS_CRYPTOAPI': 1}
else
  features += {'HAVE_FCNTL_H': 1, 'HAVE_UNISTD_H': 1, 'USE_URANDOM': 1}
endif
configure_file(output: 'jansson_private_config.h', configuration: features)

sources = []
foreach name : [
  'dump', 'error', 'hashtable', 'hashtable_seed', 'load', 'memory', 'pack_unpack', 'strbuffer',
  'strconv', 'utf', 'value', 'version',
]
  sources += 'src' / name + '.c'
endforeach
includes = include_directories('.', 'src', is_system: true)
jansson_dep = declare_dependency(
  link_with: static_library('jansson', sources, c_args: '-DHAVE_CONFIG_H', include_directories: includes, gnu_symbol_visibility: 'hidden'),
  include_directories: includes,
)

# A wheel holds this code, so it holds the notice too.
install_data('LICENSE', install_dir: get_option('datadir') / 'doc' / 'clpool', rename: 'LICENSE.jansson', install_tag: 'python-runtime')
