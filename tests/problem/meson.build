foreach name : ['language', 'refusals', 'geometry']
  test(name, executable(name, name + '.c', dependencies: test_dep), suite: 'problem')
endforeach

round_trip = executable('round_trip', 'round_trip.c', dependencies: test_dep)
test('round_trip', round_trip, suite: 'problem', timeout: 300)

# Turkish has a decimal comma, and its lower-case I is not i.
localedef = find_program('localedef', required: false)
if localedef.found() and import('fs').exists('/usr/share/i18n/locales/tr_TR')
  turkish = custom_target(
    'turkish locale',
    output: 'decimal_comma',
    command: [localedef, '-i', 'tr_TR', '-f', 'ISO-8859-9', '@OUTPUT@'],
    build_by_default: true,
  )
  test(
    'round_trip_decimal_comma',
    round_trip,
    depends: turkish,
    env: {'LOCPATH': meson.current_build_dir(), 'LC_ALL': 'decimal_comma', 'EXPECT_DECIMAL_COMMA': '1'},
    suite: 'problem',
    timeout: 300,
  )
else
  warning('The decimal-comma test is left out: it needs the package "locales".')
endif
