"""What from_torch refuses, and what its Network does with bad arguments."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

import hypercol


class Apply(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.conv, self.function = nn.Conv2d(4, 4, 1), function

    def forward(self, x):
        return self.function(self, self.conv(x))


def assert_refused(call, *words):
    try:
        call()
    except (hypercol.Error, FileExistsError) as error:
        assert all(word in str(error) for word in words), error
    else:
        raise AssertionError(f"not refused: {words}")


x = torch.randn(2, 4, 6, 6)
for part, *words in [
    (nn.Softplus(), "softplus", "1 (Softplus)"),
    (nn.Conv2d(4, 4, 1, groups=2), "conv2d", "1 (Conv2d)", "groups is 2"),
    (nn.Conv2d(4, 4, 3, padding=1, padding_mode="reflect"), "pad", "1 (Conv2d)"),
    (nn.Conv2d(4, 4, 3, padding=2, padding_mode="circular"), "1 (Conv2d)", "keep the size"),
    (nn.ConvTranspose2d(4, 4, 2, output_padding=1, dilation=2), "output_padding"),
    (nn.AdaptiveAvgPool3d(1), "batch axis"),
    (Apply(lambda _, y: (y.flatten(1).relu_(), y)[1]), "1.conv (Conv2d)", "through a view"),
    (Apply(lambda _, y: (y.flatten(1), y.relu_())[0]), "flatten", "through a view"),
    (nn.Softmax(dim=2), "softmax", "dim=1"),
    (nn.Linear(6, 6), "linear", "flatten"),
    (nn.MaxPool2d(2, return_indices=True), "several results"),
    (nn.Upsample(scale_factor=1.3), "whole sizes"),
    (nn.utils.parametrizations.weight_norm(nn.Conv2d(4, 4, 1)), "parameters of the module"),
    (Apply(lambda self, y: self.conv(y)), "1.conv (Conv2d)", "used twice"),
    (Apply(lambda _, y: y * y), "mul", "1 (Apply)"),
    (Apply(lambda _, y: y + 1), "add", "come from the module's input"),
    (Apply(lambda _, y: y if y.sum() > 0 else -y), "bool", "values of a tensor"),
    (Apply(lambda _, y: y.view(2, 2, 12, 6).softmax(1)), "softmax", "flattening"),
    (Apply(lambda _, y: F.pad(y, (1, 1))), "only a convolution can follow a pad"),
    (Apply(lambda _, y: (y, y)), "one tensor"),
]:
    module = nn.Sequential(nn.ReLU(), part)
    assert_refused(lambda module=module: hypercol.from_torch(module, x), *words)
    assert all(part.training and not part._forward_hooks for part in module.modules())

# These predict, but would learn something else than in PyTorch.
for part, *words in [
    (nn.Dropout2d(0.5), "dropout2d", "1 (Dropout2d)"),
    (nn.BatchNorm2d(4).eval(), "1 (BatchNorm2d)", "freeze"),
    (nn.BatchNorm2d(4).requires_grad_(False), "1 (BatchNorm2d)", "freeze"),
    (nn.BatchNorm2d(4, momentum=None), "1 (BatchNorm2d)"),
    (Apply(lambda self, y: y * (1 + self.training)), "mul", "other things in training"),
    (Apply(torch.no_grad()(lambda _, y: y.relu())), "relu", "no_grad"),
    (nn.Flatten(), "flattened"),
]:
    module = nn.Sequential(nn.ReLU(), part)
    with torch.no_grad():
        net = hypercol.from_torch(module, x, threads=1)
        assert not torch.is_grad_enabled()
    y = module.eval()(x).detach()
    np.testing.assert_allclose(net.predict(x), y, atol=1e-5)
    assert_refused(lambda net=net, y=y: net.fit(x, y.softmax(1), loss="crossEntropy"), *words)

# Views at both ends, and dropout that is switched off.
module = Apply(lambda _, y: F.dropout(y.to("cpu"), 0.5, False).view(-1, 12, 12))
module, flat = nn.Sequential(nn.Unflatten(1, (4, 6, 6)), module), x.flatten(1)
net = hypercol.from_torch(module, flat, threads=1)
assert net.fit(flat, module(flat), lr=0).losses[0] < 1e-10

# A name stays a name in the params, and dropout drops only in training.
module = nn.Sequential(nn.Conv2d(4, 3, 1), nn.Dropout(0.5))
module.add_module('a" = {}; /', nn.Conv2d(3, 3, 1))
net = hypercol.from_torch(module, x)
y = net.predict(x.numpy().astype(np.float64))
np.testing.assert_allclose(y, module.eval()(x).detach(), atol=1e-5)
assert net.fit(x, y, learning_rate=0).losses[0] > 1e-3
assert_refused(lambda: net.predict(x[:, :3]), "(N, 4, 6, 6)", "(2, 3, 6, 6)")
assert_refused(lambda: net.fit(x, y[:1]), "(2, 3, 6, 6)")
assert_refused(lambda: net.fit(x, y, learning_rat=1), "learningRat")
assert_refused(lambda: net.fit(x, torch.full((2, 6, 6), 3), loss="dice"), "class")
assert_refused(lambda: net.copy_to(nn.Conv2d(4, 3, 1)), "0.weight")
net.save("project")
assert_refused(lambda: net.save("project"), "not empty")
