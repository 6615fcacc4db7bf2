"""The network of a model that comes as an ONNX file, with its weights cut to 8 bits."""

from pathlib import Path

import onnx
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from tracker.sentences.graph import RUNTIME_DOMAIN, GraphWriter

_LARGE_TABLE = 10_000  # rows, as the words' has
# These round a batch by one step, which its largest value sets.
_MIXING_OPERATORS = {"DynamicQuantizeLinear", "DynamicQuantizeMatMul"}


def exported_network(path: Path, eight_bits: bool) -> ModelProto:
    network = onnx.load(path, load_external_data=False)
    for tensor in network.graph.initializer:
        if tensor.data_location == TensorProto.EXTERNAL:
            _load_data(tensor, path)
    if eight_bits:
        _cut_weights(network)
    return network


def mixes_texts(network: ModelProto) -> bool:
    """Whether a text's vector would depend on the others in its batch."""
    return any(node.op_type in _MIXING_OPERATORS for node in network.graph.node)


def _load_data(tensor: TensorProto, path: Path) -> None:
    """ONNX refuses to read data through links, and the hub's cache is made of them."""
    entries = {entry.key: entry.value for entry in tensor.external_data}
    with path.with_name(Path(entries["location"]).name).open("rb") as file:
        file.seek(int(entries.get("offset", 0)))
        tensor.raw_data = file.read(int(entries.get("length", -1)))
    tensor.ClearField("external_data")
    tensor.ClearField("data_location")


def _cut_weights(network: ModelProto) -> None:
    graph, opsets = network.graph, {each.domain: each.version for each in network.opset_import}
    writer = GraphWriter(eight_bits=True, opset=opsets[""])
    matrices = {each.name: each for each in graph.initializer if len(each.dims) == 2 and each.data_type == each.FLOAT}

    def rewritten(node: NodeProto) -> str | None:
        match node.op_type, list(node.input):
            case "MatMul", [tokens, name] if name in matrices:
                return writer.product(tokens, numpy_helper.to_array(matrices[name]))
            case "Gather", [name, ids] if name in matrices and matrices[name].dims[0] > _LARGE_TABLE:
                if not any(axis.i for axis in node.attribute):
                    return writer.rows([numpy_helper.to_array(matrices[name])], ids)
        return None

    for node in graph.node:
        result = rewritten(node)
        writer.nodes.append(helper.make_node("Identity", [result], node.output) if result else node)
    replaced = {name for node in graph.node for name in node.input}
    replaced -= {name for node in writer.nodes for name in node.input}
    constants = [each for each in graph.initializer if each.name not in replaced] + writer.constants
    graph.CopyFrom(helper.make_graph(writer.nodes, graph.name, graph.input, graph.output, constants))
    if RUNTIME_DOMAIN not in opsets:
        network.opset_import.append(helper.make_opsetid(RUNTIME_DOMAIN, 1))
