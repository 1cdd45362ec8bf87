# Build for other systems, and run under Wine and QEMU; or only the named steps (--help lists them).
source packaging/cross.sh
source scripts/demo_layer.sh
steps=(windows wine arm64 macos musl android wheels)

# Another system's command must not find this one's device missing, and use the reference.
demo_options=(--device opencl)

# cross_build NAME [MESON_OPTION...]: into build-NAME, from $cross/NAME.ini.
cross_build() {
    [[ -f build-$1/build.ninja ]] || configure "build-$1" --cross-file "$cross/$1.ini" -Dwerror=true -Dclblast=disabled \
        -Donnxruntime=disabled "${@:2}"
    quietly ninja -C "build-$1"
}

need_windows_check() {
    [[ -f $cross/windows/lib/pkgconfig/check.pc ]] && return
    need_packages cmake
    local work
    work=$(mktemp -d)
    tar -xf "$tools"/sources/check_*.orig.tar.* -C "$work" --strip-components 1
    quietly cmake -S "$work" -B "$work/build" -G Ninja -DCMAKE_SYSTEM_NAME=Windows -DBUILD_TESTING=OFF \
        -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc-posix -DCMAKE_INSTALL_PREFIX="$cross/windows"
    quietly ninja -C "$work/build" install
    rm -rf "$work" "$cross/windows/lib/libcheckDynamic.dll.a"
}

# The tests and examples call OpenCL themselves, so they need an import library.
need_windows_opencl() {
    local lib=$cross/windows/lib
    [[ -f $lib/pkgconfig/OpenCL.pc ]] && return
    { echo EXPORTS && grep -oE '^cl[A-Z][A-Za-z0-9]+' "$cross/include/CL/cl.h" | sort -u; } >"$lib/OpenCL.def"
    x86_64-w64-mingw32-dlltool -D OpenCL.dll -d "$lib/OpenCL.def" -l "$lib/libOpenCL.a"
    printf '%s\n' 'Name: OpenCL' 'Description: OpenCL.dll' 'Version: 3.0' "Libs: -L$lib -lOpenCL" \
        >"$lib/pkgconfig/OpenCL.pc"
}

need_wine() {
    need_packages wine wine64 pocl-opencl-icd
    need_mingw
    # Starting Wine takes seconds, so it stays up between commands. Its services must not hold a pipe.
    mkdir -p "$tools/wine"
    WINEPREFIX=$tools/wine wineserver --persistent=60 </dev/null &>/dev/null || true
    "$cross/wine" wineboot </dev/null &>/dev/null
}

step_windows() {
    need_mingw
    need_windows_check
    need_windows_opencl
    cross_build windows -Dtests=enabled
    echo "Windows: the library, the command and the tests build"
}

# Wine passes OpenCL's calls on to this machine's driver.
step_wine() {
    need_packages python3-numpy
    step_windows
    need_wine # after the build, which can outlast an idle Wine
    # PoCL need not compile again what it has for the default tests.
    mkdir -p build/tests/cache
    ln -sfn ../../build/tests/cache build-windows/tests/cache
    meson test -C build-windows --print-errorlogs
    demo build-windows/demo "$cross/wine" build-windows/clpool.exe
    echo "Windows: the tests and the demo pass under Wine"
}

# PoCL runs `ld` on each kernel, which has to be one that links for Arm.
step_arm64() {
    need_packages qemu-user lld
    unpack arm64 bookworm -oAPT::Architecture=arm64 -oAPT::Architectures=arm64 install --download-only \
        --no-install-recommends pocl-opencl-icd ocl-icd-libopencl1
    need_zig arm64 linux aarch64-linux-gnu.2.28
    cross_build arm64 -Dtests=disabled
    local root=$tools/arm64
    ln -sfr "$root/lib/aarch64-linux-gnu/libm.so.6" "$root/usr/lib/aarch64-linux-gnu/libm.so"
    mkdir -p "$root/linker"
    printf '#!/usr/bin/env bash\nexec ld.lld --sysroot=%q -L=%s -L=%s -L=%s "$@"\n' "$root" \
        {,/usr}/lib/aarch64-linux-gnu /usr/lib/gcc/aarch64-linux-gnu/12 >"$root/linker/ld"
    chmod +x "$root/linker/ld"
    is_emulated=1 demo build-arm64/demo env PATH="$root/linker:$PATH" \
        XDG_CACHE_HOME="$PWD/build-arm64/cache" OCL_ICD_VENDORS="$root/etc/OpenCL/vendors" \
        qemu-aarch64 -cpu cortex-a72 -L "$root" -E LD_LIBRARY_PATH="$root/usr/lib/aarch64-linux-gnu" \
        build-arm64/clpool
    echo "Arm64 Linux: the demo verifies under QEMU"
}

step_macos() {
    need_zig macos darwin aarch64-macos.11.0
    cross_build macos -Dtests=disabled
    echo "macOS: compiles, and was not run"
}

step_musl() {
    need_zig musl linux x86_64-linux-musl
    cross_build musl -Dtests=disabled
    echo "Linux with musl: compiles, and was not run"
}

# Android's own C library cannot be had without its NDK.
step_android() {
    need_zig android android aarch64-linux-musl
    cross_build android -Dtests=disabled
    echo "Android: its files compile against musl, and were not run"
}

step_wheels() {
    need_wine
    source integrations/python/wheel-check.sh
}

(($#)) || set -- "${steps[@]:1}"
for step in "$@"; do
    if [[ " ${steps[*]} " != *" $step "* ]]; then
        say "usage: ./dev ports [STEP...], from: ${steps[*]}"
        exit 2
    fi
done
need_cross_tools
for step in "$@"; do "step_$step"; done
