library_sources += files(
  'problem.c',
  'reference.c',
  'status.c',
)
