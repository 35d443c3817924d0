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
    (nn.Dropout2d(0.5), "dropout2d", "1 (Dropout2d)"),
    (nn.Softmax(dim=2), "softmax", "dim=1"),
    (nn.Linear(6, 6), "linear", "flatten"),
    (nn.MaxPool2d(2, return_indices=True), "several results"),
    (nn.Upsample(scale_factor=1.3), "whole sizes"),
    (nn.utils.parametrizations.weight_norm(nn.Conv2d(4, 4, 1)), "parameters of the module"),
    (Apply(lambda self, y: self.conv(y)), "1.conv (Conv2d)", "used twice"),
    (Apply(lambda _, y: y * y), "mul", "1 (Apply)"),
    (Apply(lambda _, y: y + 1), "add", "come from the module's input"),
    (Apply(lambda _, y: y if y.sum() > 0 else -y), "bool", "values of a tensor"),
    (Apply(lambda _, y: y.view(2, 2, 12, 6)), "view", "flatten"),
    (Apply(lambda _, y: F.pad(y, (1, 1))), "only a convolution can follow a pad"),
    (Apply(lambda _, y: (y, y)), "one tensor"),
]:
    module = nn.Sequential(nn.ReLU(), part)
    assert_refused(lambda module=module: hypercol.from_torch(module, x), *words)
    assert all(part.training and not part._forward_hooks for part in module.modules())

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
