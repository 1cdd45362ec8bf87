# Build and run the tests; arguments go to `meson test`.
need_packages python3-numpy locales
build
meson test -C build --print-errorlogs "$@"
