subdir('measure')
subdir('search')
