# pyproject.toml builds the `wheel` target, and packs what has the tag python-runtime.
core_sources = files(
  'core/dlpack.c',
  'core/kernels.c',
  'core/module.c',
  'core/opencl.c',
  'core/plans.c',
  'core/values.c',
)
core_settings = {
  'link_with': libclpool.get_static_lib(),
  # Its copy of the library must not meet another libclpool in the same process.
  'link_args': system in ['linux', 'android'] ? ['-Wl,--version-script=' + meson.current_source_dir() / 'core/exports.map'] : [],
  'include_directories': private_includes,
  'install': true,
  'install_tag': 'python-runtime',
}
interpreter = import('python').find_installation(pure: false)

# A cross build cannot ask Windows' Python where its files are, so it is told.
windows_python = meson.get_external_property('windows_python', '')
if windows_python == ''
  core = interpreter.extension_module(
    '_core',
    core_sources,
    dependencies: [library_dependencies, interpreter.dependency().as_system()],
    subdir: 'clpool',
    kwargs: core_settings + (meson.version().version_compare('>= 1.3') ? {'limited_api': '3.11'} : {}),
  )
else
  core = shared_module(
    '_core',
    core_sources,
    c_args: ['-DPy_LIMITED_API=0x030b0000', '-DMS_WIN64', '-isystem', windows_python / 'include'],
    dependencies: [library_dependencies, cc.find_library('python3', dirs: windows_python / 'libs')],
    name_prefix: '',
    name_suffix: 'pyd',
    install_dir: interpreter.get_install_dir() / 'clpool',
    kwargs: core_settings,
  )
endif
foreach package : ['clpool', '../layers/clpool_layers']
  install_subdir(
    package,
    exclude_directories: ['__pycache__', '_arrays/__pycache__'],
    install_dir: interpreter.get_install_dir(),
    install_tag: 'python-runtime',
  )
endforeach
alias_target('wheel', core, clpool)
