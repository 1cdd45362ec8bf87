# Check, time and tune a trained ResNet-18 through the plug-in, and check MiniLM, Piper and Kokoro.
source integrations/setup.sh
need_python scikit-image huggingface_hub
models=build/models
if [[ ! -f $models/resnet18.onnx ]]; then
    need_python torch timm onnxscript
    say "exporting timm/resnet18.a1_in1k, from Hugging Face, to $models"
    "$python" tests/plugin/export_resnet.py "$models/resnet18.onnx"
fi
"$python" tests/plugin/check_models.py "$models" "$@"
