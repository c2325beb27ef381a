"""ONNX Runtime sessions. Import the runtime from here only: its telemetry is switched off first."""

import os
from pathlib import Path
from typing import Any

from seenit.errors import SeenitError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()

PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
ERRORS_ONLY = 3
EXTERNAL_WEIGHTS = "session.model_external_initializers_file_folder_path"


def open_session(path: Path, device: str = "cpu") -> Any:
    """A session that computes on the calling thread, and may be called from several at once."""
    provider = PROVIDERS.get(device)
    if provider not in onnxruntime.get_available_providers():
        raise SeenitError(
            f"this ONNX Runtime can't use the device {device}: for CUDA, replace the "
            "onnxruntime package with onnxruntime-gpu"
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = ERRORS_ONLY
    # Otherwise weights in a second file are sought in the working folder, and a library that copied
    # the model would work from there alone. Nothing can be found under a file.
    options.add_session_config_entry(EXTERNAL_WEIGHTS, os.devnull)
    try:
        session = onnxruntime.InferenceSession(
            path.read_bytes(),
            options,
            providers=[provider],
            enable_fallback=False,  # It would move to the CPU mid-run, and say so on stdout.
        )
    except Exception as error:  # Its exceptions share no base class.
        raise SeenitError(
            f"{path} can't be loaded as an ONNX model in one file: {error}"
        ) from error
    # It falls back to the CPU silently when the driver or cuDNN is missing.
    if provider not in session.get_providers():
        raise SeenitError(f"ONNX Runtime could not start {device}: check the driver and cuDNN")
    return session
