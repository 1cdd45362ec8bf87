# Run the variant tests on two PoCLs, Intel's CPU runtime and Oclgrind, or on those named.
# --list only shows what each name selects.
list_only=false
[[ ${1:-} == --list ]] && list_only=true && shift
(($#)) || set -- pocl pocl-cpu intel-opencl-rt oclgrind
build

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/none" "$work/pocl"
unset OCL_ICD_FILENAMES

# choose NAME: sets the loader's folder, the command's prefix and what the chosen device must match.
choose() {
    runner=(env)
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
    oclgrind)
        vendors=$work/none
        expected='Oclgrind'
        # The check for uninitialised reads stops at LLVM's freeze instruction, which comes from a
        # late pass that thin LTO leaves out.
        runner=(env CLPOOL_TEST_SIZE=tiny oclgrind --data-races --uniform-writes --uninitialized
            --build-options -flto=thin --max-errors 5 --log "$work/findings")
        ;;
    *) die "unknown driver '$1': choose from pocl, pocl-cpu, intel-opencl-rt and oclgrind" ;;
    esac
}

on_driver() { OCL_ICD_VENDORS=$vendors CK_FORK=no "${runner[@]}" "$@"; }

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
    elif ! on_driver build/tests/kernels/test_variants; then
        verdict="FAILED: see above"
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
