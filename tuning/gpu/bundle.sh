# What ./dev gpu needs on a machine with no network: headers, libraries and the driver's entry.
bundle=$PWD/build-bundle

# bundle_library MODULE FILE LINK_FLAGS HEADER...
bundle_library() {
    local module=$1 file=$2 flags=$3 libdir header
    libdir=$(pkg-config --variable=libdir "$module")
    cp -L "$libdir/$file" "$bundle/lib/"
    # A copy, as links do not survive every way of moving a folder.
    [[ $file != *.so.* ]] || cp -L "$libdir/$file" "$bundle/lib/${file%.*}"
    for header in "${@:4}"; do cp -RL "/usr/include/$header" "$bundle/include/"; done
    cat >"$bundle/lib/pkgconfig/$module.pc" <<END
Name: $module
Description: Bundled by ./dev gpu
Version: $(pkg-config --modversion "$module")
Cflags: -isystem \${pcfiledir}/../../include
Libs: -L\${pcfiledir}/.. $flags
END
}

make_bundle() {
    need_build_packages
    rm -rf "$bundle"
    mkdir -p "$bundle/include" "$bundle/lib/pkgconfig" "$bundle/bin"
    bundle_library OpenCL libOpenCL.so.1 -lOpenCL CL
    bundle_library jansson libjansson.so.4 -ljansson jansson.h jansson_config.h
    bundle_library libxxhash libxxhash.so.0 -lxxhash xxhash.h
    bundle_library libsubunit libsubunit.so.0 -lsubunit
    bundle_library check libcheck_pic.a '-lcheck_pic -lsubunit -pthread -lrt -lm' check.h check_stdint.h
    # Meson finds all of these through pkg-config, which the other machine may lack too.
    cp -L "$(command -v pkg-config)" "$bundle/bin/pkg-config"
    ldd "$bundle/bin/pkg-config" | awk '/libpkgconf/ {print $3}' | xargs -r cp -L -t "$bundle/lib"
    say "wrote build-bundle/ ($(du -sh "$bundle" | cut -f1)): copy it along with this checkout"
}

use_bundle() {
    say "building from build-bundle/, and installing nothing"
    command -v pkg-config >/dev/null || PATH=$PATH:$bundle/bin
    export PKG_CONFIG_LIBDIR=$bundle/lib/pkgconfig PKG_CONFIG_PATH=
    export LD_LIBRARY_PATH=$bundle/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# Containers often get NVIDIA's OpenCL library without the file that tells the loader of it.
# register_nvidia_driver FOLDER_FOR_THAT_FILE
register_nvidia_driver() {
    local library folders
    [[ -z ${OCL_ICD_VENDORS:-} ]] || return 0
    ! grep -qs nvidia /etc/OpenCL/vendors/*.icd || return 0
    IFS=: read -ra folders <<<"${LD_LIBRARY_PATH:-}"
    for library in "${folders[@]}" /usr/local/nvidia/lib{64,} /usr/lib64 /usr/lib/*-linux-gnu; do
        [[ -f $library/libnvidia-opencl.so.1 ]] || continue
        say "registering $library/libnvidia-opencl.so.1 for this run"
        mkdir -p "$1"
        echo "$library/libnvidia-opencl.so.1" >"$1/nvidia.icd"
        # The driver loads its compiler from the same folder.
        export OCL_ICD_VENDORS=$1 LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$library
        return
    done
}
