library_sources += files(
  'integer_folds.c',
  'real_folds.c',
  'reference.c',
  'sample.c',
  'verify.c',
  'window.c',
)
