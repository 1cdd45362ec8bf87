library_sources += files(
  'blas.c',
  'driver_error.c',
  'files.c',
  'log.c',
)
