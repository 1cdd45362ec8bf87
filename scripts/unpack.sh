# Debian's packages in a folder of their own, without installing them.

# unpack NAME SUITES [-oOPTION...] APT_ARGUMENT...: afterwards $tools/NAME holds the files of the packages that
# this apt-get command downloads from those suites of Debian, through package lists of our own.
# Source packages are left as their tarballs.
unpack() {
    local name=$1 suites=$2 work archive suite apt package options=() kind=deb
    shift 2
    while [[ $1 == -o* ]]; do options+=("$1") && shift; done
    [[ $1 != source ]] || kind=deb-src
    [[ -d $tools/$name ]] && return
    # shellcheck disable=SC2016 # the format is apt's
    archive=$(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' | grep -m1 ' bookworm$') ||
        die "$name comes from the archive of Debian 12, which is not among apt's sources"
    say "unpacking $name from Debian into $tools/$name"
    mkdir -p "$tools"
    work=$(mktemp -d "$tools/$name.XXXXXX")
    mkdir -p "$work/lists/partial" "$work/partial"
    for suite in $suites; do
        echo "$kind [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] ${archive% *} $suite" \
            main non-free
    done >"$work/sources.list"
    apt=(apt-get -qq "-oDir::Etc::sourcelist=$work/sources.list" -oDir::Etc::sourceparts=/dev/null
        "-oDir::State::lists=$work/lists" -oDir::State::status=/dev/null "-oDir::Cache=$work"
        "-oDir::Cache::archives=$work" "-oAPT::Sandbox::User=$(id -un)" "${options[@]}")
    if ! (cd "$work" && "${apt[@]}" update && "${apt[@]}" "$@"); then
        rm -rf "$work"
        die "could not download $name"
    fi
    if [[ $kind == deb ]]; then
        for package in "$work"/*.deb; do dpkg -x "$package" "$work/files"; done
    else
        mkdir "$work/files" && mv "$work"/*.orig.tar.* "$work/files"
    fi
    mv "$work/files" "$tools/$name"
    rm -rf "$work"
}
