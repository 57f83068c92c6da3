"""A trained network as a small ONNX file."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn


class _BytesToEvidence(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, planes: Tensor) -> Tensor:
        return self.network(planes.float() * (1 / 255)).sigmoid()


def export(network: nn.Module, planes: int, path: Path) -> None:
    torch.onnx.export(
        _BytesToEvidence(network).cpu().eval(),
        (torch.zeros(1, planes, 160, 224, dtype=torch.uint8),),
        path,
        input_names=["planes"],
        output_names=["evidence"],
        dynamic_axes={"planes": {2: "height", 3: "width"}},
        opset_version=17,
        # The newer exporter writes source paths into the file.
        dynamo=False,
    )
    model = onnx.load(path)
    _halve_weights(model.graph)
    onnx.save(model, path)


def _halve_weights(graph: onnx.GraphProto) -> None:
    """Store weights in 16 bits. onnxruntime widens them again as it loads the file."""
    for weights in graph.initializer:
        values = numpy_helper.to_array(weights)
        if values.dtype == np.float32 and values.size > 500:
            name, stored = weights.name, f"{weights.name}.half"
            weights.CopyFrom(numpy_helper.from_array(values.astype(np.float16), stored))
            graph.node.insert(
                0, helper.make_node("Cast", [stored], [name], to=onnx.TensorProto.FLOAT)
            )
