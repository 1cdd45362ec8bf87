fuzzers = {'problem': [], 'npy': npy_sources, 'tuning': []}
foreach name, extra_sources : fuzzers
  sources = files(name + '.c') + extra_sources
  if get_option('fuzzers')
    executable('fuzz-' + name, sources, dependencies: internal_dep, link_args: '-fsanitize=fuzzer')
  else
    # Not built, but listed in compile_commands.json for clang-tidy and editors.
    static_library('fuzz-' + name, name + '.c', dependencies: internal_dep, build_by_default: false)
  endif
endforeach
