"""The networks whose training is timed, in terms from which both sides build them."""

from dataclasses import dataclass, field

LEAK, LEARNING_RATE, MOMENTUM = 0.3, 0.001, 0.9
CUBE = (32, 32, 32)


@dataclass(frozen=True)
class Kernel:
    """A convolution without a bias. `source` is the number of the layer that it reads."""

    source: int
    side: int = 3
    stride: int = 1
    pool: int = 1
    is_transposed: bool = False

    @property
    def padding(self) -> int:
        return 0 if self.is_transposed else self.side // 2


@dataclass(frozen=True)
class Layer:
    """The sum of its kernels. Only a relu comes after an instance normalisation."""

    features: int
    scale: float = 1
    activation: str = "linear"
    kernels: tuple[Kernel, ...] = ()


@dataclass
class Network:
    """Layer 0 is the input. A last layer with a softmax gives the class of each voxel; any other
    is averaged over the volume, and has a squared error."""

    batch: int
    shape: tuple[int, int, int]  # z, y, x
    layers: list[Layer] = field(default_factory=list)

    @property
    def segments(self) -> bool:
        return self.layers[-1].activation == "softmax"

    def depth(self, kernel: Kernel) -> int:
        return kernel.side if self.shape[0] > 1 else 1

    def add(self, features: int, activation: str, *kernels: Kernel) -> int:
        first = kernels[0]
        ratio = first.stride if first.is_transposed else 1 / (first.stride * first.pool)
        scale = self.layers[first.source].scale * ratio
        self.layers.append(Layer(features, scale, activation, kernels))
        return len(self.layers) - 1


def chain(batch: int, shape: tuple[int, int, int], inputs: int, *links: tuple[int, ...]) -> Network:
    """A link is the features, the kernel's side, and perhaps its stride and its pool."""
    network = Network(batch, shape, [Layer(inputs)])
    for source, link in enumerate(links):
        features, side, stride, pool = (*link, 1, 1)[:4]
        network.add(features, "leakyRelu", Kernel(source, side, stride, pool))
    return network


def unet() -> Network:
    """Four levels of two normalised convolutions each, and three classes."""
    network = Network(1, (64, 64, 64), [Layer(1)])

    def level(features: int, *kernels: Kernel) -> int:
        return network.add(features, "relu", Kernel(network.add(features, "relu", *kernels)))

    skips = [level(32, Kernel(0))]
    for features in (64, 128, 256):
        skips.append(level(features, Kernel(skips[-1], stride=2)))
    top = skips.pop()
    for skip in reversed(skips):
        features = network.layers[skip].features
        enlarged = network.add(features, "linear", Kernel(top, 2, 2, is_transposed=True))
        top = level(features, Kernel(enlarged), Kernel(skip))
    network.add(3, "softmax", Kernel(top, 1))
    return network


# Where a kernel of side 1 comes first, it makes the next one need its input's gradient.
CHAINS = {
    "plain": chain(1, CUBE, 4, (32, 1), (64, 3)),
    "side-5": chain(1, CUBE, 4, (16, 1), (32, 5)),
    "side-1": chain(1, CUBE, 64, (64, 1)),
    "stride-2": chain(1, (48, 48, 48), 4, (32, 1), (64, 3, 2)),
    "one-input": chain(1, (64, 64, 64), 1, (32, 3)),
    "24-features": chain(1, CUBE, 24, (24, 3)),
    "odd-sizes": chain(1, (36, 60, 50), 16, (32, 3)),
    "batch-4": chain(4, (24, 24, 24), 32, (32, 3)),
    "flat": chain(4, (1, 128, 128), 4, (32, 1), (64, 3)),
    "deep": chain(1, (8, 8, 8), 256, (256, 3)),
    "two-a-pool": chain(2, CUBE, 1, (32, 3), (32, 3, 1, 2), (64, 3), (64, 3, 1, 2)),
}
NETWORKS = {**CHAINS, "unet": unet()}
