# What ./dev plugin and ./dev model share. Afterwards $python has the runtimes, and build/ has the
# command, clpool-layers and the plug-in.
need_build_packages
need_conda onnxruntime-cpp 'onnxruntime-cpp>=1.23'
# Later releases of onnx may not ship their node tests.
need_python 'onnx==1.22.*' 'onnxruntime>=1.23' ai-edge-litert pytest pytest-xdist
configure build -Donnxruntime=enabled \
    -Donnxruntime_include="$tools/onnxruntime-cpp/include/onnxruntime/core/session"
ninja -C build clpool integrations/clpool-layers integrations/onnxruntime/libclpool_onnxruntime.so >&2

# Keeps the user's own tuning file out of the results.
export XDG_DATA_HOME=$PWD/build/tests/data
