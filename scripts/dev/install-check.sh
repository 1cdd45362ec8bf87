# Install from a tarball, then build the examples with pkg-config, CMake and a Meson wrap.
need_build_packages
need_packages git cmake xz-utils man-db
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

needs_libclpool() { [[ $(readelf --dynamic "$1") == *'[libclpool.so.'[0-9]* ]]; }

# `meson dist` and wraps take a commit, so make one of the files as they are now.
quietly git init --bare "$scratch/clpool.git"
snapshot=(git --git-dir="$scratch/clpool.git" --work-tree=. -c commit.gpgsign=false
    -c user.name=install-check -c user.email=install-check@example.invalid)
quietly "${snapshot[@]}" add --all
quietly "${snapshot[@]}" commit --no-verify --message=snapshot
mkdir "$scratch/consumer"
cp packaging/consumer/* examples/{one_call,own_queue}.c "$scratch/consumer"
cd "$scratch" || exit
export XDG_DATA_HOME=$scratch/data XDG_CACHE_HOME=$scratch/cache

quietly git clone clpool.git source
quietly meson setup source/build source
quietly meson dist -C source/build --no-tests
tar -xf source/build/meson-dist/clpool-*.tar.xz
unpacked=$(echo clpool-[0-9]*)
quietly meson setup "$unpacked/build" "$unpacked" --prefix="$scratch/prefix" -Dbuildtype=plain \
    -Dtests=disabled
quietly meson install -C "$unpacked/build"
rm -rf source "$unpacked"
[[ $(prefix/bin/clpool --version) == "${unpacked/-/ }" ]] || die "the command has another version"
quietly prefix/bin/clpool explain 'mean type=f32 shape=4x64 axes=1' --device opencl
faults=$(man --warnings -M prefix/share/man clpool 2>&1 >/dev/null) || true
[[ -z $faults ]] || die "$faults"
echo "tarball: builds and installs; the command and its man page work without the source"

pc_dir=$(dirname "$(find "$scratch/prefix" -name clpool.pc)")
read -ra flags < <(PKG_CONFIG_PATH=$pc_dir pkg-config --cflags --libs clpool)
read -ra static_flags < <(PKG_CONFIG_PATH=$pc_dir pkg-config --cflags --libs --static clpool)
for example in one_call own_queue; do
    quietly cc "consumer/$example.c" -o shared "${flags[@]}"
    quietly cc "consumer/$example.c" -o static "${static_flags[@]/#-lclpool/-l:libclpool.a}"
    LD_LIBRARY_PATH=$pc_dir/.. quietly ./shared
    quietly ./static
done
needs_libclpool shared || die "pkg-config did not link the versioned shared library"
echo "pkg-config: the examples run, shared and static"

mv prefix "moved prefix"
quietly cmake -S consumer -B by-cmake -G Ninja -DCMAKE_PREFIX_PATH="$scratch/moved prefix"
quietly cmake --build by-cmake
quietly by-cmake/shared
needs_libclpool by-cmake/shared || die "clpool::clpool did not link the shared library"
rm -rf "moved prefix"
quietly by-cmake/static
echo "CMake: the example runs from a moved prefix, shared and static"

mkdir consumer/subprojects
cat >consumer/subprojects/clpool.wrap <<WRAP
[wrap-git]
url = file://$scratch/clpool.git
revision = head

[provide]
dependency_names = clpool
WRAP
quietly meson setup by-wrap consumer --force-fallback-for=clpool -Dbuildtype=plain
quietly ninja -C by-wrap wrapped
quietly by-wrap/wrapped
echo "Meson wrap: the example runs"
