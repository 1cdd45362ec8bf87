library_sources += files(
  'driver_error.c',
  'files.c',
  'log.c',
)
