# The demo, for any build of the command.

# demo FOLDER COMMAND...: explains, runs, verifies and times a quantized MobileNet layer. The array
# demo_options goes to each command, and is_emulated leaves out the timing.
demo() {
    local folder=$1 layer='avg_pool type=u8 shape=1x7x7x1280 kernel=7x7 act=relu6 quant=0.0235,0'
    local header="{'descr': '|u1', 'fortran_order': False, 'shape': (1, 7, 7, 1280)}"
    local command=("${@:2}")
    mkdir -p "$folder"
    {
        printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "$header"
        head -c $((7 * 7 * 1280)) /dev/urandom
    } >"$folder/in.npy"
    show explain
    show run -i "$folder/in.npy" -o "$folder/out.npy" --verify 2>&1
    layer="mobilenet_v2_head | $layer"
    [[ -n ${is_emulated:-} ]] || show bench
}

show() {
    echo
    echo "\$ ${command[-1]} $1 '$layer'" "${@:2}"
    "${command[@]}" "$1" "$layer" "${@:2}" "${demo_options[@]}"
}
