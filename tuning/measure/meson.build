library_sources += files('fixture.c', 'timing.c')

# Only benchmarks need these, so they stay out of the library.
stream_sources = [
  files('stream.c'),
  custom_target(
    'stream_files',
    input: 'stream.cl',
    output: 'stream_files.c',
    command: [embed, '@OUTPUT@', 'clp_stream_files', meson.current_source_dir(), '@INPUT@'],
  ),
]
command_sources += stream_sources
