test(
  'reference',
  executable(
    'test_reference',
    'test_absent.c',
    'test_bounds.c',
    'test_formats.c',
    'test_fused.c',
    'test_values.c',
    'test_verify.c',
    'written.c',
    dependencies: test_dep,
  ),
)

# A sanitized library cannot be loaded into an ordinary Python.
if get_option('b_sanitize') == 'none' and not meson.is_cross_build()
  test(
    'reference_fractions',
    python,
    args: [files('exact_fractions.py'), libclpool.get_shared_lib()],
    timeout: 300,
  )
endif
