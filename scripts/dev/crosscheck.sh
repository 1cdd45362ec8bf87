# Compare random problems with PyTorch, ONNX Runtime and LiteRT: [COUNT] [--seed N] [--variant V] [--device D].
need_python numpy ml_dtypes flatbuffers torch onnx onnxruntime ai-edge-litert
build
"$python" -B tests/crosscheck/crosscheck.py --library build/libclpool.so "$@"
