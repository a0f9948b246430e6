"""The runtime `onnx`: check one node against the operator definitions of the `onnx` package, at the model's opset."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from onnx import AttributeProto, NodeProto, defs

from zooaudit.graphs.needs import near
from zooaudit.graphs.readers.onnx.tensors import text
from zooaudit.graphs.rows import Fault
from zooaudit.operators.runtimes import ONNX

_RUNTIME_DOMAINS = ("com.microsoft", "com.ms.")
_RUNTIME_OPS = frozenset(
    """Affine Crop DynamicSlice GivenTensorFill GRUUnit ImageScaler LayerNormalization MeanVarianceNormalization
    MemcpyFromHost MemcpyToHost ParametricSoftplus Scale ScaledTanh SimplifiedLayerNormalization ThresholdedRelu
    """.split()  # noqa: SIM905
)
"""ONNX Runtime adds these to the default domain, at opsets where the standard lacks them."""


def domain_of(written: str) -> str:
    return "" if written == "ai.onnx" else text(written)


@lru_cache(maxsize=2**12)
def definition(op_type: str, domain: str, opset: int | None) -> defs.OpSchema | None:
    try:
        return defs.get_schema(op_type, opset, domain) if opset is not None and 0 <= opset < 2**31 else None
    except defs.SchemaError:
        return None


def judge(node: NodeProto, opsets: Mapping[str, int]) -> list[Fault]:
    return [fault._replace(runtime=ONNX) for fault in _faults(node, opsets)]


def _faults(node: NodeProto, opsets: Mapping[str, int]) -> Iterator[Fault]:
    op_type, domain = text(node.op_type), domain_of(node.domain)
    opset = opsets.get(domain)
    schema = definition(op_type, domain, opset)
    if domain.startswith(_RUNTIME_DOMAINS) or (not schema and not domain and op_type in _RUNTIME_OPS):
        yield _unjudged(op_type, "it is one of ONNX Runtime's own operators")
    elif not domain and opset and opset > defs.onnx_opset_version():
        yield _unjudged(op_type, f"opset {opset} is newer than the installed onnx package")
    elif opset is None and domain in ("", defs.ONNX_ML_DOMAIN):
        name = domain or "ai.onnx"
        yield Fault("missing_opset", name, f"{op_type} needs the domain {name}, which the model does not import", True)
    elif schema is None or schema.deprecated:
        yield Fault("unknown_op", op_type, _absence(op_type, domain, opset), True)
    else:
        yield from _judge_use(node, schema, f"{op_type} at opset {opset}")


def _unjudged(op_type: str, cause: str) -> Fault:
    return Fault("unjudged_op", op_type, f"{op_type} cannot be judged: {cause}", False, severity="note")


@lru_cache(maxsize=2**10)
def _absence(op_type: str, domain: str, opset: int | None) -> str:
    if schema := definition(op_type, domain, opset):
        return f"{op_type} was removed in opset {schema.since_version}, and the model imports opset {opset}"
    schemas = [schema for schema in defs.get_all_schemas_with_history() if schema.domain == domain]
    if since := [schema.since_version for schema in schemas if schema.name == op_type]:
        return f"{op_type} needs opset {min(since)}, but the model imports opset {opset}"
    hint = near(op_type, {schema.name for schema in schemas})
    return f"the domain {domain or 'ai.onnx'} has no operator {op_type}{hint}; `custom_ops` declares your own"


def _judge_use(node: NodeProto, schema: defs.OpSchema, what: str) -> Iterator[Fault]:
    op_type, rules = schema.name, schema.attributes
    written = {text(attribute.name): attribute for attribute in node.attribute}
    for key, attribute in written.items():
        if key not in rules and not key.startswith("__"):
            is_input = any(formal.name == key for formal in schema.inputs)
            hint = "; it is an input there" if is_input else near(key, rules)
            yield Fault("unknown_attribute", f"{op_type}.{key}", f"{what} has no attribute {key}{hint}", True)
        elif key in rules and attribute.type != AttributeProto.UNDEFINED:
            found, wanted = AttributeProto.AttributeType.Name(attribute.type), str(rules[key].type).split(".")[-1]
            if found != wanted:
                yield Fault("bad_value", f"{op_type}.{key}", f"{key} of {what} is {found}, not {wanted}", True)
    for key, rule in sorted(rules.items()):
        if rule.required and key not in written:
            yield Fault("missing_attribute", f"{op_type}.{key}", f"{what} requires the attribute {key}", True)
    for side, count, low, high in (
        ("input", len(node.input), schema.min_input, schema.max_input),
        ("output", len(node.output), schema.min_output, schema.max_output),
    ):
        if not low <= count <= high:
            bound = f"at least {low}" if count < low else f"at most {high}"
            yield Fault(f"{side}_count", op_type, f"{what} has {count} {side}s, but must have {bound}", True)
    for name, formal in zip(node.input, schema.inputs, strict=False):
        if not name and formal.option == defs.OpSchema.FormalParameterOption.Single:
            yield Fault("input_count", op_type, f"{what} requires its input {formal.name}", True)
