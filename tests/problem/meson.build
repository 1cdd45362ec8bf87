foreach name : ['language', 'refusals', 'geometry', 'tensors']
  test(name, executable(name, name + '.c', dependencies: test_dep), suite: 'problem')
endforeach

round_trip = executable('round_trip', 'round_trip.c', dependencies: test_dep)
test('round_trip', round_trip, suite: 'problem', timeout: 300)
if not is_linux
  subdir_done()
endif
test(
  'round_trip_decimal_comma',
  find_program('with_decimal_comma.sh'),
  args: [meson.current_build_dir(), round_trip],
  suite: 'problem',
  timeout: 300,
)
