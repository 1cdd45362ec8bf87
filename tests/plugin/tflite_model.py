"""Builds .tflite files, among them a small int8 classifier with an open batch."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema


def make(kind, **fields):
    made = kind()
    vars(made).update(fields)
    return made


class Builder:
    def __init__(self):
        self.graph = make(schema.SubGraphT, tensors=[], operators=[])
        self.model = make(
            schema.ModelT,
            version=3,
            subgraphs=[self.graph],
            buffers=[schema.BufferT()],
            operatorCodes=[],
        )

    def tensor(self, name, shape, scale=None, zero_point=0, dtype=np.int8):
        tensor = make(schema.TensorT, name=name, shapeSignature=shape)
        tensor.type = getattr(schema.TensorType, np.dtype(dtype).name.upper())
        tensor.shape = [abs(size) for size in shape]
        if scale:
            kind = schema.QuantizationParametersT
            tensor.quantization = make(kind, scale=[scale], zeroPoint=[zero_point])
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def constant(self, name, values, scale=None):
        index = self.tensor(name, list(values.shape), scale, dtype=values.dtype)
        self.graph.tensors[index].buffer = len(self.model.buffers)
        self.model.buffers.append(make(schema.BufferT, data=values.ravel().view(np.uint8)))
        return index

    def operator(self, name, inputs, output, options=None, **fields):
        operator = self.append(getattr(schema.BuiltinOperator, name), inputs, [output])
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options)
            operator.builtinOptions = make(getattr(schema, f"{options}T"), **fields)
        return output

    def custom(self, name, inputs, outputs, options=b""):
        operator = self.append(schema.BuiltinOperator.CUSTOM, inputs, outputs, customCode=name)
        operator.customOptions = list(options)

    def append(self, code, inputs, outputs, **fields):
        operator = make(schema.OperatorT, inputs=inputs, outputs=outputs)
        operator.opcodeIndex = len(self.model.operatorCodes)
        self.graph.operators.append(operator)
        codes = {"builtinCode": code, "deprecatedBuiltinCode": min(code, 127)}
        self.model.operatorCodes.append(make(schema.OperatorCodeT, **codes, **fields))
        return operator

    def serialize(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def classifier():
    b = Builder()
    weights = np.random.default_rng(0).integers(-127, 128, (32, 3, 3, 3), np.int8)
    image = b.tensor("image", [-1, 96, 80, 3], 0.01)
    filters = b.constant("weights", weights, 0.01)
    bias = b.constant("bias", np.zeros(32, np.int32), 0.0001)
    axes = b.constant("axes", np.array([1, 2], np.int32))
    axis = b.constant("axis", np.array([1], np.int32))

    features = b.tensor("features", [-1, 96, 80, 32], 0.1, -3)
    stem = b.tensor("stem/max", [-1, 48, 40, 32], 0.1, -3)
    block = b.tensor("block/average", [-1, 23, 39, 32], 0.1, -3)
    head = b.tensor("head/mean", [-1, 32], 0.05, -100)
    label = b.tensor("label", [-1], dtype=np.int32)
    b.operator("CONV_2D", [image, filters, bias], features, "Conv2DOptions", strideH=1, strideW=1)
    window = {"filterHeight": 3, "filterWidth": 3, "strideH": 2, "strideW": 2}
    relu6 = schema.ActivationFunctionType.RELU6
    b.operator(
        "MAX_POOL_2D", [features], stem, "Pool2DOptions", **window, fusedActivationFunction=relu6
    )
    window |= {"filterWidth": 2, "strideW": 1, "padding": schema.Padding.VALID}
    b.operator("AVERAGE_POOL_2D", [stem], block, "Pool2DOptions", **window)
    b.operator("MEAN", [block, axes], head, "ReducerOptions")
    b.operator("ARG_MAX", [head, axis], label, "ArgMaxOptions", outputType=schema.TensorType.INT32)
    b.graph.inputs, b.graph.outputs = [image], [label]
    return b
