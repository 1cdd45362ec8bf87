library_sources += files(
  'candidates.c',
  'contest.c',
  'document.c',
  'final.c',
  'identity.c',
  'journal.c',
  'lookup.c',
  'record.c',
  'search.c',
  'testbed.c',
  'transfer.c',
  'trials.c',
  'tune.c',
)
library_sources += custom_target(
  'shipped_tuning',
  input: '../shipped.json',
  output: 'shipped_tuning.c',
  command: [embed, '@OUTPUT@', 'clp_shipped_tuning', meson.project_source_root(), '@INPUT@'],
)
