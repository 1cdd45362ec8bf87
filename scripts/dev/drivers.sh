# Run the variant tests on two PoCLs, Intel's CPU runtime, two Rusticls and Oclgrind, or on those named.
# --list only shows what each name selects.
list_only=false
[[ ${1:-} == --list ]] && list_only=true && shift
drivers=(pocl pocl-cpu intel-opencl-rt rusticl rusticl-gpu zink oclgrind)
(($#)) || set -- "${drivers[@]}"
source tuning/gpu/unpack.sh
build

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/none" "$work/pocl" "$work/rusticl"
unset OCL_ICD_FILENAMES

# choose NAME: sets the loader's folder, the command's prefix and what the chosen device must match,
# and the tests.
choose() {
    runner=(env)
    tests=(kernels/test_variants kernels/test_gpu_paths runtime/test_images)
    case $1 in
    pocl)
        cp /etc/OpenCL/vendors/pocl.icd "$work/pocl"
        vendors=$work/pocl
        expected='Portable Computing Language'
        ;;
    pocl-cpu)
        need_conda pocl-cpu 'pocl-cpu=7'
        vendors=$tools/pocl-cpu/etc/OpenCL/vendors
        expected='Portable Computing Language.* 7\.'
        ;;
    intel-opencl-rt)
        need_conda intel-opencl-rt
        vendors=$tools/intel-opencl-rt/etc/OpenCL/vendors
        expected='Intel\(R\) OpenCL'
        ;;
    rusticl | rusticl-gpu)
        need_packages libclc-15 libllvmspirvlib15 libdrm-amdgpu1 libdrm-nouveau2 libdrm-radeon1 \
            libelf1 libsensors5
        need_unpacked rusticl mesa-opencl-icd
        vendors=$work/rusticl
        find "$tools/rusticl" -name libRusticlOpenCL.so.1 >"$vendors/rusticl.icd"
        expected='rusticl'
        # Its kernels take smaller work-groups than the device does, and local memory counts twice.
        runner=(env RUSTICL_ENABLE=llvmpipe CLPOOL_TEST_GROUP=32 CLPOOL_TEST_LOCAL=16384)
        # A device that calls itself a GPU gets the default plans of one.
        [[ $1 == rusticl ]] || runner+=(RUSTICL_DEVICE_TYPE=gpu)
        # The variant tests use a caller's queue.
        tests+=(runtime/test_host_memory)
        ;;
    zink)
        need_mesa
        vendors=$work/none
        expected='zink'
        runner=(tuning/gpu/on-mesa.sh "$tools/mesa" zink)
        ;;
    oclgrind)
        vendors=$work/none
        expected='Oclgrind'
        runner=(env CLPOOL_TEST_SIZE=tiny oclgrind --data-races --uniform-writes --max-errors 5
            --log "$work/findings")
        ;;
    *) die "unknown driver '$1': choose from ${drivers[*]}" ;;
    esac
}

# The kernel tests share one context, to save time. The others each need a fresh process.
on_driver() {
    local forks=yes
    [[ $1 == */kernels/* ]] && forks=no
    OCL_ICD_VENDORS=$vendors CK_FORK=$forks "${runner[@]}" "$@"
}

summary=()
failed=0
for driver in "$@"; do
    choose "$driver"
    device=$(on_driver build/tests/runtime/best_device) || device="no device"
    say "$driver: $device"
    verdict="no difference"
    if [[ ! $device =~ $expected ]]; then
        verdict="FAILED: the driver did not load"
    elif $list_only; then
        verdict="selected"
    else
        for test in "${tests[@]}"; do
            on_driver "build/tests/$test" || verdict="FAILED: see above"
        done
    fi
    # Oclgrind exits with 0 whatever it finds.
    if [[ -s $work/findings ]]; then
        cat "$work/findings" && rm "$work/findings"
        verdict="FAILED: see Oclgrind's findings above"
    fi
    [[ $verdict == FAILED* ]] && failed=1
    summary+=("$driver" "$verdict" "$device")
done
printf '%-16s %-14s %s\n' "${summary[@]}"
exit "$failed"
