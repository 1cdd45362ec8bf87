# Build, then run, verify and time a quantized MobileNet layer on the best device.
need_build_packages
configure build
# The README's example links the shared library.
meson compile -C build clpool:executable clpool:shared_library >&2

layer='avg_pool type=u8 shape=1x7x7x1280 kernel=7x7 act=relu6 quant=0.0235,0'
mkdir -p build/demo
header="{'descr': '|u1', 'fortran_order': False, 'shape': (1, 7, 7, 1280)}"
{
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "$header"
    head -c $((7 * 7 * 1280)) /dev/urandom
} >build/demo/in.npy

show() {
    echo
    echo "\$ build/clpool $1 '$layer'" "${@:2}"
    build/clpool "$1" "$layer" "${@:2}"
}
show explain
show run -i build/demo/in.npy -o build/demo/out.npy --verify 2>&1
layer="mobilenet_v2_head | $layer"
show bench
