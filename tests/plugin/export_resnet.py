"""Exports the trained ResNet-18 to the ONNX file named, with an open batch."""

import sys
from pathlib import Path

import timm
import torch

target = Path(sys.argv[1])
target.parent.mkdir(parents=True, exist_ok=True)
program = torch.onnx.export(
    timm.create_model("resnet18.a1_in1k", pretrained=True).eval(),
    (torch.zeros(2, 3, 224, 224),),
    input_names=["image"],
    output_names=["logits"],
    dynamic_shapes=({0: "batch"},),
    dynamo=True,
    verbose=False,
)
# An interrupted export must not pass for a model.
partial = target.with_suffix(".partial.onnx")
program.save(partial, external_data=False)
partial.rename(target)
