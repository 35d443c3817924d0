"""Modules that from_torch must follow, each with an input shape. Runs those that are named."""

import copy
import sys

import torch
import torch.nn.functional as F
from torch import nn

import hypercol


class Tangle(nn.Module):
    """Sums, concatenation, and tensors that are used again after something has changed a copy."""

    def __init__(self):
        super().__init__()
        self.first = nn.Conv2d(3, 6, 3, padding=1)
        self.wrapped = nn.Conv2d(6, 6, 3, padding=2, dilation=2, padding_mode="circular")
        self.even = nn.Conv2d(6, 6, (2, 4), padding="same", bias=False)
        self.down = nn.Conv2d(6, 5, 3, stride=2, padding=1)
        self.up = nn.ConvTranspose2d(5, 4, 3, stride=2, padding=1, output_padding=(0, 1))
        self.norm, self.slopes = nn.GroupNorm(3, 15), nn.PReLU(15)
        self.last = nn.Conv2d(15, 3, 1)

    def forward(self, x):
        x = F.silu(self.first(x))
        y = self.wrapped(x) + self.even(F.dropout(x, 0, self.training))
        y -= 0.5 * x
        small = F.gelu(self.down(F.avg_pool2d(y, 3, 1, 1, count_include_pad=False)))
        large = F.interpolate(small, x.shape[2:], mode="bilinear")
        joined = torch.cat([self.up(small), (y + x).relu_(), large], dim=1)
        return self.last(self.slopes(self.norm(joined)))


def tangle():
    return Tangle(), (2, 3, 9, 10)


def volume_classifier():
    frozen = nn.Conv3d(8, 8, 1).requires_grad_(False)
    layers = [nn.Conv3d(2, 8, 3), nn.LeakyReLU(0.2), nn.MaxPool3d((1, 2, 2)), frozen]
    layers += [nn.BatchNorm3d(8), nn.Tanh(), nn.Upsample(scale_factor=2), nn.MaxPool3d(3, 2, 1)]
    layers += [nn.Flatten(), nn.Linear(8 * 3 * 3 * 4, 7), nn.LayerNorm(7), nn.Linear(7, 3)]
    return nn.Sequential(*layers), (4, 2, 5, 9, 10)


def signal():
    layers = [nn.Conv1d(2, 5, 4, 3), nn.InstanceNorm1d(5), nn.AdaptiveMaxPool1d(1)]
    return nn.Sequential(*layers, nn.Conv1d(5, 3, 1), nn.Flatten()), (3, 2, 31)


def vectors():
    frozen = [
        nn.BatchNorm1d(9).eval().requires_grad_(False),
        nn.BatchNorm1d(9, affine=False).eval(),
    ]
    layers = [nn.Linear(6, 9), nn.BatchNorm1d(9), nn.ReLU(), *frozen, nn.Linear(9, 3)]
    return nn.Sequential(*layers), (8, 6)


def basic_unet():
    from monai.networks.nets import BasicUNet

    return BasicUNet(out_channels=3), (1, 1, 32, 32, 32)


def resnet18():
    from torchvision.models import resnet18

    return resnet18(), (4, 3, 96, 96)


def assert_close(found, expected, tolerance):
    error = (found - expected).abs().max() / expected.abs().max()
    assert found.shape == expected.shape and error <= tolerance, (found.shape, error)


def follow(module, shape):
    x = torch.randn(shape)
    net = hypercol.from_torch(module, x, threads=1)
    twin = copy.deepcopy(module)
    assert module.training
    more = torch.randn(len(x) + 1, *shape[1:])
    assert_close(net.predict(more), module.eval()(more), 1e-4)

    y = module(torch.randn(shape)).argmax(1).roll(1) % 3
    y.view(-1)[::2] = 1
    training = {"loss": "crossEntropy", "learning_rate": 1e-3, "momentum": 0.9, "epochs": 5}
    net.save("project", x, y, **training)
    losses = []
    optimizer = torch.optim.SGD(twin.parameters(), 1e-3, momentum=0.9)
    for _ in range(5):
        optimizer.zero_grad()
        losses.append(F.cross_entropy(twin(x), y))
        losses[-1].backward()
        optimizer.step()
    assert_close(torch.tensor(net.fit(x, y, **training).losses), torch.stack(losses), 1e-3)
    net.copy_to(module)
    for own, other in zip(module.buffers(), twin.buffers(), strict=True):
        assert own.is_floating_point() or own == other
    assert_close(module(x), net.predict(x), 1e-4)
    # In the deep ones, five steps take even PyTorch's float32 2% away from its float64.
    if len(list(module.modules())) < 20:
        assert_close(module(x), twin.eval()(x), 1e-4)
    net.save("fitted")


if __name__ == "__main__":
    torch.manual_seed(1)
    torch.set_num_threads(1)
    follow(*globals()[sys.argv[1]]())
