"""PyTorch modules as hypercol networks: traced, converted, and run in a Column."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from torch import nn

    from .network import Network


def from_torch(module: nn.Module, example: Any, *, seed: int = 0, **options: Any) -> Network:
    """Converts a module by running it once on `example`, a batch as the module takes them.

    seed: for dropout and shuffling.
    options: those of a Column, such as `threads`, or `comm` and `flags` to use several ranks.
    """
    from .network import Network  # imports PyTorch, which nothing else needs

    return Network(module, example, seed, options)
