shared_module(
  'clpool_bridge',
  'bridge.c',
  stream_sources,
  dependencies: internal_dep,
  gnu_symbol_visibility: 'hidden',
  build_by_default: false,
)
