"""What `device="cuda"` needs of the machine, and arrays that lie on a GPU."""

import sys
from typing import Any

import numpy as np

from clustval.runtime.caller import setting
from clustval.runtime.errors import InputError, import_extra


def require_gpu() -> None:
    """Raise unless kernels can run, on a GPU or in numba's simulator."""
    import numba

    if numba.config.ENABLE_CUDASIM:
        return
    import_extra("numba_cuda", "cuda")
    from numba import cuda

    if not cuda.is_available():
        raise InputError(
            "The device is 'cuda', but no NVIDIA GPU with a working driver was found. "
            f"Check that nvidia-smi lists one, or pass {setting('device', 'cpu')}."
        )


def on_host(array: Any) -> Any:
    """Return a torch, CuPy or other DLPack array as NumPy's, copied only if it lies on a GPU.

    Anything else is returned as it is.
    """
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and isinstance(array, torch.Tensor):
        # NumPy has no bfloat16.
        return (array.float() if array.dtype == torch.bfloat16 else array).numpy(force=True)
    if cupy and isinstance(array, cupy.ndarray):
        return array.get()
    if hasattr(array, "__cuda_array_interface__") and hasattr(array, "__dlpack__"):
        return np.from_dlpack(array, device="cpu")
    return array
