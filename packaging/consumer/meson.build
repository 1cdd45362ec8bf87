# Another project's view of clpool. ./dev install-check builds it beside a copy of the examples.
project('consumer', 'c')
executable('wrapped', 'own_queue.c', dependencies: dependency('clpool', version: '>= 1.0'))
