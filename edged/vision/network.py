"""Opens an owner's ONNX model on the CPU."""

import onnxruntime

from edged.records.errors import BadInput

_FATAL_ONLY = 4  # onnxruntime's log level; its errors reach the operator as one line instead


def open_network(content: bytes, threads: int = 0) -> onnxruntime.InferenceSession:
    """Returns a session of the model, or raises BadInput. With `threads` 0 it uses every core."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    options.intra_op_num_threads = threads
    # Idle threads would otherwise spin on cores that the sensors need.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # noqa: BLE001 - onnxruntime's errors share no narrower base
        raise BadInput(f"not a single-file ONNX model: {error}") from None
