library_sources += files(
  'context.c',
  'plan.c',
  'problem.c',
  'reference.c',
  'status.c',
)
