library_sources += files(
  'error.c',
  'files.c',
  'log.c',
  'sized.c',
  'text.c',
)

# Any other system that has POSIX needs only a file in systems/.
system = {'darwin': 'macos'}.get(host_machine.system(), host_machine.system())
library_sources += files('systems' / system + '.c')
library_sources += system == 'linux' ? files('linux/hazards.c', 'linux/linker.c') : files('no_hazards.c')

family = is_windows ? 'windows' : 'posix'
foreach name : ['files.c', 'paths.c', 'process.c', 'threads.c'] + (is_windows ? ['win32.c'] : [])
  library_sources += files(family / name)
endforeach
console_sources = files(family / 'console.c', family / 'interruption.c')
command_sources += console_sources
