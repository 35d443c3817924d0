"""training_peer.py NETWORK FOLDER THREADS: trains it in PyTorch, with oneDNN and channels last.

Leaves the data and the first weights in the folder, and prints the third loss, the peak megabytes
and the milliseconds of a step.
"""

import functools
import math
import resource
import sys
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch_peer import keep_freed_memory, seconds_per_step
from trained_networks import LEAK, LEARNING_RATE, MOMENTUM, NETWORKS, Kernel, Network


class Model:
    def __init__(self, network: Network, folder: Path) -> None:
        self.network, self.folder = network, folder
        first, last = network.layers[0], network.layers[-1]
        self.sample = self.shared("L0", torch.randn(network.batch, *network.shape, first.features))
        if network.segments:
            classes = torch.randint(last.features, (network.batch, *network.shape, 1))
            self.truth = self.shared("Truth", classes.byte())[..., 0].long()
        else:
            self.truth = self.shared("Truth", torch.randn(network.batch, last.features))
        self.learned: dict[str, torch.Tensor] = {}
        for number, layer in enumerate(network.layers):
            for kernel in layer.kernels:
                self.add_weights(f"L{kernel.source}ToL{number}", kernel, layer.features)
            if layer.activation == "relu":
                self.learned[f"scale{number}"] = torch.ones(layer.features, requires_grad=True)
                self.learned[f"shift{number}"] = torch.zeros(layer.features, requires_grad=True)
        self.optimizer = torch.optim.SGD(self.learned.values(), LEARNING_RATE, MOMENTUM)
        self.losses: list[float] = []

    def shared(self, name: str, values: torch.Tensor) -> torch.Tensor:
        np.save(self.folder / f"{name}.npy", values.contiguous().numpy())
        return values

    def add_weights(self, name: str, kernel: Kernel, outputs: int) -> None:
        inputs = self.network.layers[kernel.source].features
        taps = self.network.depth(kernel), kernel.side, kernel.side
        features = (outputs, inputs) if kernel.is_transposed else (inputs, outputs)
        stored = torch.randn(*taps, *features) / math.sqrt(inputs * math.prod(taps))
        weights = self.shared(name, stored).permute(4, 3, 0, 1, 2)
        weights = weights.contiguous(memory_format=torch.channels_last_3d)
        self.learned[name] = weights.requires_grad_()

    def convolve(self, kernel: Kernel, x: torch.Tensor, number: int) -> torch.Tensor:
        weights = self.learned[f"L{kernel.source}ToL{number}"]
        if kernel.is_transposed:
            return F.conv_transpose3d(x, weights, stride=kernel.stride)
        if self.network.shape[0] == 1:
            return F.conv2d(x.squeeze(2), weights.squeeze(2), padding=kernel.padding).unsqueeze(2)
        sums = F.conv3d(x, weights, stride=kernel.stride, padding=kernel.padding)
        return F.max_pool3d(sums, kernel.pool) if kernel.pool > 1 else sums

    def loss(self) -> torch.Tensor:
        values = [self.sample.movedim(-1, 1)]
        for number, layer in enumerate(self.network.layers[1:], 1):
            parts = (self.convolve(each, values[each.source], number) for each in layer.kernels)
            x = functools.reduce(torch.add, parts)
            if layer.activation == "relu":
                affine = self.learned[f"scale{number}"], self.learned[f"shift{number}"]
                x = F.relu_(F.group_norm(x, layer.features, *affine))
            values.append(F.leaky_relu_(x, LEAK) if layer.activation == "leakyRelu" else x)
        if self.network.segments:
            return F.cross_entropy(values[-1], self.truth)
        return F.mse_loss(values[-1].movedim(1, -1).flatten(1, 3).mean(1), self.truth)

    def step(self) -> None:
        self.optimizer.zero_grad()
        loss = self.loss()
        loss.backward()
        self.optimizer.step()
        self.losses.append(loss.item())


def main() -> None:
    name, folder, threads = sys.argv[1:]
    torch.set_num_threads(int(threads))
    torch.manual_seed(1)
    model = Model(NETWORKS[name], Path(folder))
    for _ in range(3):
        model.step()
    # Keeping freed memory is faster but takes more of it, so PyTorch gets the better of both.
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    keep_freed_memory()
    print(model.losses[2], peak, 1e3 * seconds_per_step(model.step, "cpu"))


if __name__ == "__main__":
    main()
