npy_sources = files('npy.c', 'npy_header.c')
