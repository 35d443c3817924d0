"""The solver as a layer of a PyTorch model."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from . import _coding
from ._arrays import Floats
from ._encoder import Encoder, Settings, address, patch_sides, stride_of, whole
from ._library import Error, call
from ._samples import Samples, five_axes


def features_last(tensor: Tensor) -> Floats:
    array: Floats = tensor.detach().to("cpu", torch.float32).movedim(1, -1).contiguous().numpy()
    return array


def features_first(array: Floats, like: Tensor) -> Tensor:
    return torch.from_numpy(array).movedim(-1, 1).to(like.device, like.dtype).contiguous()


def samples_of(input: Tensor, mask: Tensor | None) -> Samples:
    masks = None if mask is None else features_last(mask)
    return Samples.of(features_last(input), masks, input.ndim - 2)


class Solve(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    @staticmethod
    def forward(
        ctx: Any,
        input: Tensor,
        atoms: Tensor,
        mask: Tensor | None,
        settings: Settings,
        damping: float,
    ) -> Tensor:
        samples = samples_of(input, mask)
        encoder = Encoder(settings, features_last(atoms))
        codes = np.empty(settings.code_shape(samples.values.shape), np.float32)
        _coding.encode(encoder, samples, progress=False, codes=codes)
        result = features_first(codes.reshape(len(codes), *codes.shape[6 - input.ndim :]), input)
        ctx.save_for_backward(input, atoms, mask, result)
        ctx.settings, ctx.damping = settings, damping
        return result

    @staticmethod
    @once_differentiable  # type: ignore[untyped-decorator, unused-ignore]
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        input, atoms, mask, codes = ctx.saved_tensors
        encoder = Encoder(ctx.settings, features_last(atoms))
        batch = _coding.batch_of(samples_of(input, mask), features_last(codes))
        of_codes = features_last(gradient)
        results = [
            np.empty(tensor.movedim(1, -1).shape, np.float32) if is_needed else None
            for tensor, is_needed in zip((input, atoms), ctx.needs_input_grad, strict=False)
        ]
        arguments = ctypes.byref(batch.struct), address(of_codes), ctx.damping
        call("code_gradients", encoder.handle, *arguments, *map(address, results))
        pairs = zip(results, (input, atoms), strict=True)
        return (
            *(None if a is None else features_first(a, like) for a, like in pairs),
            None,
            None,
            None,
        )


class SparseCode(nn.Module):  # type: ignore[misc, unused-ignore]
    """The code a that minimises |x - D a|^2 / 2 + alpha |a|_1, with gradients for x and D.

    It takes (N, C), (N, C, H, W) or (N, C, D, H, W), as `kernel_size` is None, one or two sizes, or
    three. `weight` holds the atoms, as a convolution would. The work is done in float32 on the CPU.

    normalize: whether the atoms are given unit norm before they are used.
    tolerance: the gradient is that of the minimum, so it needs a code that is close to it.
    damping: is added to the diagonal of the active atoms' Gram matrix, which may be singular.

    The other arguments are those of SparseCoder. By default it has as many threads as PyTorch.
    """

    def __init__(
        self,
        in_channels: int,
        n_atoms: int,
        kernel_size: int | Sequence[int] | None = None,
        stride: int | Sequence[int] = 1,
        alpha: float = 1.0,
        *,
        signed: bool = False,
        normalize: bool = True,
        tolerance: float = 1e-3,
        max_iterations: int = 1000,
        damping: float = 1e-4,
        threads: int | None = None,
    ) -> None:
        super().__init__()
        patch = patch_sides(kernel_size, "kernel_size")
        atoms = torch.randn(whole(n_atoms, "n_atoms"), whole(in_channels, "in_channels"), *patch)
        self.weight = nn.Parameter(unit_norm(atoms))
        self.stride, self.alpha, self.signed, self.normalize = stride, alpha, signed, normalize
        self.tolerance, self.max_iterations = tolerance, max_iterations
        self.damping, self.threads = damping, threads

    def extra_repr(self) -> str:
        return f"atoms={tuple(self.weight.shape)}, stride={self.stride}, alpha={self.alpha}"

    def forward(self, input: Tensor, mask: Tensor | None = None) -> Tensor:
        """A mask has the input's shape, or one sample or one channel; 0 marks what is unknown."""
        atoms = unit_norm(self.weight) if self.normalize else self.weight
        if (
            input.ndim != atoms.ndim
            or input.shape[1] != atoms.shape[1]
            or not input.is_floating_point()
        ):
            raise Error(
                f"the input is {input.dtype} of {tuple(input.shape)}, but must be floats with "
                f"{atoms.ndim} axes and {atoms.shape[1]} channels"
            )
        shape = five_axes(tuple(atoms.movedim(1, -1).shape), atoms.ndim - 2, "the atoms")
        settings = Settings(
            shape,
            stride_of(self.stride, atoms.ndim - 2, shape),
            float(self.alpha),
            bool(self.signed),
            float(self.tolerance),
            self.max_iterations,
            self.threads or torch.get_num_threads(),
        )
        codes: Tensor = Solve.apply(input, atoms, mask, settings, self.damping)
        return codes


def unit_norm(atoms: Tensor) -> Tensor:
    result: Tensor = nn.functional.normalize(atoms.flatten(1)).view_as(atoms)
    return result
