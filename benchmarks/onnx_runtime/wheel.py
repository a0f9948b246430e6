"""Asks an installed ONNX Runtime what it has and what it loads.

It answers from a process of its own, which runs this file: each release needs its own environment, and a bad model
can crash it.
"""

import os
import pickle
import subprocess
import sys
from typing import Any

CRASHED = "crashed"


class Wheel:
    def __init__(self, python: str) -> None:
        self._python = python
        self._process: subprocess.Popen[bytes] | None = None
        self.contents = self._ask(None)
        if self.contents == CRASHED:
            raise SystemExit(f"{python} cannot import onnxruntime 1.16 or later.")
        self.release = ".".join(self.contents["version"].split(".")[:2])

    def refusal(self, model: bytes | str) -> str | None:
        """Why a session refuses the model, given as bytes or as a path; None if it loads."""
        return self._ask(model)

    def close(self) -> None:
        if self._process:
            self._process.communicate()
            self._process = None

    def _ask(self, question: bytes | str | None) -> Any:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._process = self._process or subprocess.Popen([self._python, __file__], **pipes)
        try:
            pickle.dump(question, self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except (EOFError, BrokenPipeError):
            self.close()
            return CRASHED


def _contents() -> dict[str, Any]:
    import onnxruntime
    from onnxruntime.capi import onnxruntime_pybind11_state as state

    def formals(listed: Any) -> list[tuple[str, str, str, bool]]:
        return [(each.name, each.typeStr, each.option.name, each.isHomogeneous) for each in listed]

    schemas = [
        {
            "domain": each.domain,
            "name": each.name,
            "since": each.since_version,
            "deprecated": each.deprecated,
            "inputs": formals(each.inputs),
            "outputs": formals(each.outputs),
            "counts": [each.min_input, each.max_input, each.min_output, each.max_output],
            "attributes": {key: (a.type.name, a.required, a._default_value) for key, a in each.attributes.items()},
            "types": {rule.type_param_str: sorted(rule.allowed_type_strs) for rule in each.type_constraints},
        }
        for each in state.get_all_operator_schema()
    ]
    kernels = [
        (each.domain, each.op_name, *each.version_range, dict(each.type_constraints))
        for each in state.get_all_opkernel_def()
        if each.provider == "CPUExecutionProvider"
    ]
    return {"version": onnxruntime.__version__, "schemas": schemas, "kernels": kernels}


def _refusal(model: bytes | str) -> str | None:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4  # neither changes what loads
    try:
        onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # its errors have no common base
        return str(error) or "refused"
    return None


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # some releases print their errors
    while sys.stdin.buffer.peek(1):
        question = pickle.load(sys.stdin.buffer)
        pickle.dump(_contents() if question is None else _refusal(question), answers)
        answers.flush()


if __name__ == "__main__":
    _serve()
