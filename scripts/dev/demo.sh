# Build, then run, verify and time a quantized MobileNet layer on the best device.
need_build_packages
configure build
# The README's example links the shared library.
meson compile -C build clpool:executable clpool:shared_library >&2

source scripts/demo_layer.sh
demo build/demo build/clpool
