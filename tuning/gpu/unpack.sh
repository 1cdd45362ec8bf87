# Drivers and compilers that must not be installed, since they would change what OpenCL finds.
source scripts/unpack.sh

# need_unpacked NAME DEBIAN_PACKAGE...: these packages of Debian 12, without what they depend on.
need_unpacked() { unpack "$1" bookworm download "${@:2}"; }

# Afterwards $tools/gpu-compilers holds the OpenCL compilers of NVIDIA and Intel, and AMD's libraries.
need_gpu_compilers() {
    need_unpacked gpu-compilers libnvidia-tesla-compiler libnvidia-nvvm4 rocm-device-libs \
        intel-opencl-icd libigc1 libigdfcl1 libigdgmm12 libopencl-clang14 libllvmspirvlib14 \
        libclang-cpp14 libllvm14
}

# Afterwards $tools/mesa holds a recent Mesa, with every library that it needs down to the C library.
# tuning/gpu/on-mesa.sh runs a program on it.
need_mesa() {
    need_packages libclc-15 # Mesa reads OpenCL's built-in functions from a fixed path
    unpack mesa 'trixie trixie-backports' install --download-only --no-install-recommends \
        --target-release trixie-backports mesa-opencl-icd mesa-drm-shim mesa-vulkan-drivers
    # Mesa looks for Clang's headers by a path that passes through here.
    [[ -L $tools/mesa/usr/lib/lib ]] || ln -s . "$tools/mesa/usr/lib/lib"
}
