"""Records what PyTorch makes of the networks in torch_cases, in float64.

    python tests/conformance/record_torch.py [CASE...]

Without names it records the cases that are new or have changed.
"""

import sys
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import torch_cases


def features_first(values):
    """A broadcast layer becomes a volume of one pixel."""
    return values.reshape(len(values), *(1,) * (5 - values.dim()), *values.shape[1:]).movedim(-1, 1)


def by_axis(settings, name, default, sizes):
    """The value for all axes leaves alone one on which the column has a single pixel."""
    shared = [settings.get(name, default) if size > 1 else default for size in sizes]
    return [settings.get(name + axis, value) for axis, value in zip("ZYX", shared, strict=True)]


class Twin:
    """Interprets the groups of a Network. Each type is the method of its name."""

    def __init__(self, network):
        self.network, self.trainer = network, network["trainer"]
        self.values, self.parameters, self.step = {}, {}, 0

    def array(self, file):
        shape, values = self.network.arrays[file.removesuffix(".npy")]
        return torch.tensor(values, dtype=torch.float64).reshape(shape)

    def parameter(self, owner, suffix, file_key, default=None, learns=True):
        settings, name = self.network[owner], f"{owner}_{suffix}"
        if name not in self.parameters:
            start = self.array(settings[file_key]) if file_key in settings else default.double()
            learns = learns and settings.get("plasticityFlag", True)
            self.parameters[name] = start.requires_grad_(learns)
        return self.parameters[name]

    def weights(self, name):
        return self.parameter(name, "W", "initWeightsFile")

    def biased(self, name, x):
        if not self.network[name].get("useBias", True):
            return x
        bias = self.parameter(name, "bias", "initBiasFile", torch.zeros(x.shape[1]))
        return x + bias[:, None, None, None]

    def size(self, layer):
        return self.network.shapes[layer][:-1] or (1, 1, 1)

    def window(self, s, kernel, large, small):
        """Strides, dilations, and the pixels that are added before and after the large layer."""
        stride, dilation = (by_axis(s, key, 1, self.network.size) for key in ("stride", "dilation"))
        given, padding = by_axis(s, "padding", None, self.network.size), []
        for k, step, d, p, n, m in zip(kernel, stride, dilation, given, large, small, strict=True):
            total = max((m - 1) * step + (k - 1) * d + 1 - n, 0)
            padding.append((total // 2, total - total // 2) if p is None else (p, p))
        return stride, dilation, padding

    def Conv3DConn(self, name, s, x):
        w = self.weights(name).permute(4, 3, 0, 1, 2)
        steps = by_axis(s, "stride", 1, self.network.size)
        same = [-(-n // step) for n, step in zip(x.shape[2:], steps, strict=True)]
        stride, dilation, padding = self.window(s, w.shape[2:], x.shape[2:], same)
        mode = "circular" if self.network[s["preLayerName"]].get("periodicBCflag") else "constant"
        x = F.pad(x, [side for axis in reversed(padding) for side in axis], mode)
        y = self.biased(name, F.conv3d(x, w, None, stride, 0, dilation))
        return F.max_pool3d(y, by_axis(s, "maxPoolSize", 1, self.network.size))

    def TransposeConv3DConn(self, name, s, x):
        w, size = self.weights(name).permute(4, 3, 0, 1, 2), self.size(s["postLayerName"])
        stride, dilation, padding = self.window(s, w.shape[2:], size, x.shape[2:])
        if self.network[s["preLayerName"]].get("periodicBCflag"):
            x = x.repeat(1, 1, 3, 3, 3)
            padding = [(p + n, q) for (p, q), n in zip(padding, size, strict=True)]
        y = F.conv_transpose3d(x, w, None, stride, dilation=dilation)
        cuts = zip(padding, size, y.shape[2:], strict=True)
        sides = [side for (p, _), n, m in reversed(list(cuts)) for side in (-p, n + p - m)]
        return self.biased(name, F.pad(y, sides))

    def DenseConn(self, name, s, x):
        return self.biased(name, features_first(x.movedim(1, -1).flatten(1) @ self.weights(name)))

    def IdentConn(self, name, s, x):
        before = s.get("featureOffset", 0)
        after = self.network.shapes[s["postLayerName"]][-1] - before - x.shape[1]
        return F.pad(x, (0, 0, 0, 0, 0, 0, before, after))

    def ResampleConn(self, name, s, x):
        size, method = self.size(s["postLayerName"]), s["method"]
        if method == "linear":
            return F.interpolate(x, size, mode="trilinear", align_corners=s.get("alignCorners"))
        if method == "nearest":
            return F.interpolate(x, size)
        if "window" not in s:
            return (F.adaptive_max_pool3d if method == "max" else F.adaptive_avg_pool3d)(x, size)
        window = by_axis(s, "window", 1, self.network.size)
        stride = by_axis({"stride": s["window"]} | s, "stride", 1, self.network.size)
        padding = by_axis(s, "padding", 0, self.network.size)
        if self.network[s["preLayerName"]].get("periodicBCflag"):
            x, padding = F.pad(x, [p for p in reversed(padding) for _ in "lr"], "circular"), 0
        if method == "max":
            y = F.max_pool3d(x, window, stride, padding, ceil_mode=True)
        else:
            y = F.avg_pool3d(x, window, stride, padding, True, s.get("countPadding", True))
        return y[:, :, : size[0], : size[1], : size[2]]

    def RescaleConn(self, name, s, x):
        return x * s.get("scale", 1)

    def PoolingConn(self, name, s, x):
        """Only blocks that do not overlap."""
        pool = {"maxpooling": F.adaptive_max_pool3d, "avgpooling": F.adaptive_avg_pool3d}
        return pool[s["pvpatchAccumulateType"]](x, self.size(s["postLayerName"]))

    def NpyLayer(self, name, s):
        samples, batch = self.array(s["inputPath"]), self.network["column"]["nbatch"]
        return features_first(samples[(self.step * batch + torch.arange(batch)) % len(samples)])

    def drive(self, layer):
        return sum(
            (1 - 2 * s["channelCode"])
            * getattr(self, kind)(name, s, self.values[s["preLayerName"]])
            for name, (kind, s) in self.network.groups.items()
            if s.get("postLayerName") == layer
        )

    def normalised(self, name, s, v):
        kind, epsilon = s.get("normalization", "none"), s.get("normalizationEpsilon", 1e-5)
        if kind == "none":
            return v
        scale = shift = None
        if s.get("normalizationAffine", True):
            scale = self.parameter(name, "scale", "initScaleFile", torch.ones(s["nf"]))
            shift = self.parameter(name, "shift", "initShiftFile", torch.zeros(s["nf"]))
        if kind != "batch":
            return F.group_norm(v, s.get("numGroups", s["nf"]), scale, shift, epsilon)
        mean = self.parameter(name, "mean", "initMeanFile", torch.zeros(s["nf"]), False)
        variance = self.parameter(name, "variance", "initVarianceFile", torch.ones(s["nf"]), False)
        learns, momentum = s.get("plasticityFlag", True), s.get("normalizationMomentum", 0.1)
        return F.batch_norm(v, mean, variance, scale, shift, learns, momentum, epsilon)

    def ActivationLayer(self, name, s):
        v = self.logits = self.normalised(name, s, self.drive(name))
        slopes = torch.full((1 if s.get("sharedSlope") else s["nf"],), 0.25)
        functions = {
            "linear": lambda v: v,
            "leakyRelu": lambda v: F.leaky_relu(v, s.get("negativeSlope", 0.3)),
            "prelu": lambda v: F.prelu(v, self.parameter(name, "slope", "initSlopeFile", slopes)),
            "geluTanh": lambda v: F.gelu(v, approximate="tanh"),
            "softmax": lambda v: v.softmax(1),
        }
        kind = s.get("activation", "linear")
        return s.get("outputScale", 1) * (functions.get(kind) or getattr(F, kind))(v)

    def forward(self):
        for name in sorted(self.network.shapes, key=lambda name: self.network[name]["phase"]):
            kind, settings = self.network.groups[name]
            self.values[name] = getattr(self, kind)(name, settings)
        return self.values["output"], self.values["target"]

    def loss(self, p, t):
        """The loss, and the mean absolute error."""
        kind, ignored = self.trainer.get("loss", "mse"), self.trainer.get("ignoreLabel", -100)
        weights = self.trainer.get("classWeights")
        weights = weights and torch.tensor(weights, dtype=torch.float64)
        given = t[:, 0].long() if t.shape != p.shape else t
        counts = (t != ignored).double().expand_as(p)
        if t.shape != p.shape:
            t = F.one_hot(given * (given != ignored), p.shape[1]).movedim(-1, 1)
        kept, t = p * counts, t * counts

        def dice():
            both, sizes = (kept * t).sum((2, 3, 4)), (kept + t).sum((2, 3, 4))
            misses = 1 - (2 * both + 1e-5) / (sizes + 1e-5)
            return (misses if weights is None else misses * weights).mean()

        def cross_entropy():
            ignore = -100 if given.is_floating_point() else ignored
            return F.cross_entropy(self.logits, given, weights, ignore_index=ignore)

        def binary():
            positive = None if weights is None else weights[:, None, None, None]
            total = F.binary_cross_entropy_with_logits(
                self.logits, t, counts, reduction="sum", pos_weight=positive
            )
            return total / counts.sum()

        losses = {
            "mse": lambda: F.mse_loss(p, t),
            "mae": lambda: F.l1_loss(p, t),
            "dice": dice,
            "crossEntropy": cross_entropy,
            "diceCrossEntropy": lambda: dice() + cross_entropy(),
            "binaryCrossEntropy": binary,
        }
        return losses[kind](), (kept - t).abs().sum() / counts.sum()

    def optimizer(self):
        """At a constant rate, PyTorch's SGD is Keras's."""
        s = self.trainer
        groups = [
            {"params": [values], "weight_decay": s.get("weightDecay", 0) * name.endswith("_W")}
            for name, values in self.parameters.items()
            if values.requires_grad
        ]
        if s.get("optimizer", "sgd") == "sgd":
            return torch.optim.SGD(groups, s["learningRate"], s.get("momentum", 0))
        adam = {"adam": torch.optim.Adam, "adamw": torch.optim.AdamW}[s["optimizer"]]
        betas = (s.get("beta1", 0.9), s.get("beta2", 0.999))
        return adam(groups, s["learningRate"], betas, s.get("epsilon", 1e-8))

    def scheduler(self, optimizer):
        s, schedulers = self.trainer, torch.optim.lr_scheduler
        kind, steps = s.get("schedule"), s.get("scheduleSteps", self.network["column"]["stopTime"])
        if kind == "cosine":
            return schedulers.CosineAnnealingLR(optimizer, steps, s.get("finalRate", 0))
        if kind == "polynomial":
            return schedulers.PolynomialLR(optimizer, steps, s.get("decayPower", 1))
        return schedulers.ConstantLR(optimizer, 1)

    def run(self):
        optimizer, log, together = None, [], self.trainer.get("accumulationSteps", 1)
        while self.step < self.network["column"]["stopTime"]:
            output, target = self.forward()
            loss, error = self.loss(output, target)
            log.append((loss.item(), error.item()))
            if not optimizer:
                optimizer = self.optimizer()
                scheduler = self.scheduler(optimizer)
            (loss / together).backward()
            self.step += 1
            if self.step % together == 0:
                if limit := self.trainer.get("maxGradientNorm"):
                    torch.nn.utils.clip_grad_norm_(self.parameters.values(), limit)
                optimizer.step()
                optimizer.zero_grad()
            scheduler.step()
        last = output.movedim(1, -1).flatten()
        results = {"log": torch.tensor(log), "output": last, **self.parameters}
        return {name: values.detach().float().numpy() for name, values in results.items()}


if __name__ == "__main__":
    torch.set_num_threads(1)
    for name, case in torch_cases.all_cases().items():
        if name in sys.argv[1:] or (len(sys.argv) == 1 and not case.is_recorded()):
            np.savez_compressed(case.file, digest=case.digest(), **Twin(case.network()).run())
            print(f"recorded {name}")
