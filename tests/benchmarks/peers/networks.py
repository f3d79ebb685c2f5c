"""MobileNetV3-Small and ResNet-18 on ONNX Runtime, as features for the nearest reference.

The graphs are written out from timm's published weights, with batch norm folded into each
convolution as an exporter would, which spares the benchmark several gigabytes of PyTorch.
They end at the last feature map: pooling it would save no time and lose much accuracy.
"""

import io

import cv2
import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from notegate.files import write_atomically
from tests.benchmarks.cache import cache_folder, digest_of

ROWS, COLUMNS = 160, 320
MEAN, DEVIATION = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])


class Graph:
    """An ONNX graph under construction. Each method returns the name of its result."""

    def __init__(self, weights):
        self.weights, self.nodes, self.constants = weights, [], []

    def add(self, operator, *inputs, **attributes):
        name = f"step{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def convolve(self, x, name, norm=None, stride=1, activation=None):
        kernel, bias = self.weights[f"{name}.weight"], self.weights.get(f"{name}.bias")
        if norm:
            gain, shift, mean, variance = (
                self.weights[f"{norm}.{part}"]
                for part in ("weight", "bias", "running_mean", "running_var")
            )
            gain = gain / np.sqrt(variance + 1e-5)
            kernel, bias = kernel * gain[:, None, None, None], shift - mean * gain
        self.constants += [
            numpy_helper.from_array(kernel, f"{name}.weight"),
            numpy_helper.from_array(bias, f"{name}.bias"),
        ]
        x = self.add(
            "Conv",
            *(x, f"{name}.weight", f"{name}.bias"),
            strides=[stride] * 2,
            pads=[kernel.shape[2] // 2] * 4,
            group=len(kernel) if name.endswith("_dw") else 1,
        )
        return self.add(activation, x) if activation else x

    def serialised(self, result):
        graph = helper.make_graph(
            self.nodes,
            "features",
            [helper.make_tensor_value_info("picture", TensorProto.FLOAT, [1, 3, ROWS, COLUMNS])],
            [helper.make_tensor_value_info(result, TensorProto.FLOAT, None)],
            self.constants,
        )
        opsets = [helper.make_opsetid("", 17)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def mobilenet(graph):
    x = graph.convolve("picture", "conv_stem", "bn1", 2, "HardSwish")
    for stage, (blocks, stride) in enumerate([(1, 2), (2, 2), (3, 2), (2, 1), (3, 2)]):
        activation = "Relu" if stage < 2 else "HardSwish"
        for index in range(blocks):
            at, y = f"blocks.{stage}.{index}", x
            norms = (f"{at}.bn{number}" for number in (1, 2, 3))
            if stage:
                y = graph.convolve(y, f"{at}.conv_pw", next(norms), 1, activation)
            y = graph.convolve(y, f"{at}.conv_dw", next(norms), 1 if index else stride, activation)
            if stage != 1:
                gate = graph.add("GlobalAveragePool", y)
                gate = graph.convolve(gate, f"{at}.se.conv_reduce", activation="Relu")
                gate = graph.convolve(gate, f"{at}.se.conv_expand")
                y = graph.add("Mul", y, graph.add("HardSigmoid", gate, alpha=1 / 6))
            y = graph.convolve(y, f"{at}.conv_pwl" if stage else f"{at}.conv_pw", next(norms))
            x = graph.add("Add", x, y) if index else y
    return graph.convolve(x, "blocks.5.0.conv", "blocks.5.0.bn1", 1, "HardSwish")


def resnet(graph):
    x = graph.convolve("picture", "conv1", "bn1", 2, "Relu")
    x = graph.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for at in (f"layer{layer}.{index}" for layer in (1, 2, 3, 4) for index in (0, 1)):
        stride = 2 if f"{at}.downsample.0.weight" in graph.weights else 1
        y = graph.convolve(x, f"{at}.conv1", f"{at}.bn1", stride, "Relu")
        y = graph.convolve(y, f"{at}.conv2", f"{at}.bn2")
        if stride == 2:
            x = graph.convolve(x, f"{at}.downsample.0", f"{at}.downsample.1", stride)
        x = graph.add("Relu", graph.add("Add", x, y))
    return x


MODELS = {
    "MobileNetV3-Small": ("timm/mobilenetv3_small_100.lamb_in1k", mobilenet),
    "ResNet-18": ("timm/resnet18.a1_in1k", resnet),
}


def exported(name):
    repository, build = MODELS[name]
    path = cache_folder() / f"{name}-{digest_of([__file__])}.onnx"
    if not path.exists():
        graph = Graph(load_file(hf_hub_download(repository, "model.safetensors")))
        write_atomically(path, graph.serialised(build(graph)))
    return path


class Network:
    """Only the forward pass is timed: neither the resizing nor the search for the nearest."""

    def __init__(self, name, pictures, labels, paths):
        self.passes = 1 if name == "ResNet-18" else 3
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(
            exported(name), options, providers=["CPUExecutionProvider"]
        )
        kept = cache_folder() / f"{name}-{digest_of([__file__, *paths])}.npy"
        if not kept.exists():
            both_ways = (way for picture in pictures for way in (picture, picture[::-1, ::-1]))
            file = io.BytesIO()
            np.save(file, [self.run(self.prepare(picture)) for picture in both_ways])
            write_atomically(kept, file.getvalue())
        features = np.load(kept)
        self.references = features / np.linalg.norm(features, axis=1, keepdims=True)
        self.labels = labels

    def prepare(self, picture):
        small = cv2.resize(picture, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
        return ((small / np.float32(255) - MEAN) / DEVIATION).transpose(2, 0, 1)[None].copy()

    def run(self, tensor):
        return self.session.run(None, {"picture": tensor})[0].ravel()

    def answer(self, features):
        similarity = self.references @ features / np.linalg.norm(features)
        return self.labels[similarity.argmax() // 2], float(similarity.max())
