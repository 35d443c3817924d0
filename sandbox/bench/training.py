"""A training step of networks other than CosmoFlow, beside PyTorch from the same weights."""

from dataclasses import dataclass
from statistics import geometric_mean, median

import peer
from goals import Row, at_least, at_most
from launch import CORES, HERE, REPEATS, Bench, BenchError, output_of
from trained_networks import CHAINS, LEARNING_RATE, MOMENTUM, NETWORKS, Kernel, Network

MEAN_SPEEDUP, LEAST_SPEEDUP, UNET_SPEEDUP, UNET_MEMORY_PERCENT = 2.5, 1.3, 2.5, 60
FIRST_STEPS, FEWEST_STEPS, TIMED_MILLISECONDS, LOSS_TOLERANCE = 3, 5, 500, 1e-4


def group(kind: str, name: str, settings: str) -> str:
    return f'{kind} "{name}" = {{ {settings} writeStep = -1; }};'


def data(name: str, settings: str) -> str:
    return group("NpyLayer", name, f'{settings} inputPath = "{name}.npy"; displayPeriod = 0;')


def connection(network: Network, kernel: Kernel, number: int) -> str:
    name = f"L{kernel.source}ToL{number}"
    settings = f"""channelCode = 0; useBias = false;
   nxp = {kernel.side}; nyp = {kernel.side}; nzp = {network.depth(kernel)};
   stride = {kernel.stride}; padding = {kernel.padding};
   weightInitType = "FileWeight"; initWeightsFile = "{name}.npy";"""
    if kernel.is_transposed:
        return group("TransposeConv3DConn", name, settings)
    return group("Conv3DConn", name, f"{settings} maxPoolSize = {kernel.pool};")


def ending(network: Network) -> list[str]:
    last, features = len(network.layers) - 1, network.layers[-1].features
    if network.segments:
        output, loss, groups = f"L{last}", "crossEntropy", [data("Truth", "nf = 1;")]
    else:
        vector = f"broadcastFlag = true; nf = {features};"
        pooling = 'channelCode = 0; pvpatchAccumulateType = "avgpooling"; nxp = 1; nyp = 1;'
        output, loss = "Mean", "mse"
        groups = [
            data("Truth", vector),
            group("ActivationLayer", "Mean", f"{vector} phase = {last + 1};"),
            f'PoolingConn "L{last}ToMean" = {{ {pooling} }};',
        ]
    trainer = f"""outputLayerName = "{output}"; targetLayerName = "Truth"; loss = "{loss}";
   learningRate = {LEARNING_RATE}; momentum = {MOMENTUM};"""
    return [*groups, f'BackpropTrainer "Trainer" = {{ {trainer} }};']


def params(network: Network) -> str:
    nz, ny, nx = network.shape
    column = f"""nx = {nx}; ny = {ny}; nz = {nz}; nbatch = {network.batch};
   stopTime = {FIRST_STEPS}; randomSeed = 1234567890; lastCheckpointDir = "";"""
    groups = [f'HyPerCol "column" = {{ {column} }};']
    groups.append(data("L0", f"nf = {network.layers[0].features};"))
    for number, layer in enumerate(network.layers[1:], 1):
        settings = [f"n{axis}Scale = {layer.scale};" for axis in ("xyz" if nz > 1 else "xy")]
        settings.append(f"nf = {layer.features}; phase = {number};")
        settings.append(f'activation = "{layer.activation}";')
        if layer.activation == "relu":
            settings.append('normalization = "instance";')
        groups.append(group("ActivationLayer", f"L{number}", " ".join(settings)))
        groups += [connection(network, kernel, number) for kernel in layer.kernels]
    return "\n".join([*groups, *ending(network), ""])


@dataclass(frozen=True)
class Cost:
    third_loss: float
    megabytes: float
    milliseconds: float


def our_cost(bench: Bench, name: str) -> Cost:
    """A step is the difference between two runs, since the first steps touch new memory."""
    path = bench.folder / "network.params"
    path.write_text(params(NETWORKS[name]))
    flags = [str(path), "-w", str(bench.folder)]
    times = []
    for _ in range(REPEATS):
        short = bench.run_here(*flags).milliseconds_a_step
        steps = FIRST_STEPS + max(FEWEST_STEPS, round(TIMED_MILLISECONDS / short))
        long = bench.run_here(*flags, "--set", f"column.stopTime={steps}")
        extra = steps * long.milliseconds_a_step - FIRST_STEPS * short
        times.append(extra / (steps - FIRST_STEPS))
    third_row = (bench.output / "training.csv").read_text().split()[3]
    return Cost(float(third_row.split(",")[1]), long.peak_megabytes[0], median(times))


def costs(bench: Bench, name: str) -> tuple[Cost, Cost]:
    """Ours and PyTorch's."""
    bench.clear()
    script = [peer.interpreter(), str(HERE / "training_peer.py")]
    theirs = Cost(*map(float, output_of([*script, name, str(bench.folder), str(CORES)]).split()))
    ours = our_cost(bench, name)
    if not abs(ours.third_loss - theirs.third_loss) <= LOSS_TOLERANCE * theirs.third_loss:
        raise BenchError(
            f"the third loss of {name} is {ours.third_loss}, and PyTorch's is {theirs.third_loss}"
        )
    return ours, theirs


def times_of(name: str, ours: Cost, theirs: Cost) -> str:
    return f"{name}: {ours.milliseconds:.1f} ms against {theirs.milliseconds:.1f}"


def chains(bench: Bench) -> list[Row]:
    if not peer.version():
        return peer.compare(0, [], MEAN_SPEEDUP)
    rows, speedups = [], []
    for name in CHAINS:
        ours, theirs = costs(bench, name)
        speedups.append(theirs.milliseconds / ours.milliseconds)
        rows.append(at_least(times_of(name, ours, theirs), speedups[-1], LEAST_SPEEDUP, "x"))
    return [*rows, at_least("geometric mean", geometric_mean(speedups), MEAN_SPEEDUP, "x")]


def unet(bench: Bench) -> list[Row]:
    if not peer.version():
        return peer.compare(0, [], UNET_SPEEDUP)
    ours, theirs = costs(bench, "unet")
    speedup = theirs.milliseconds / ours.milliseconds
    memory = f"peak memory: {ours.megabytes:.0f} MB against {theirs.megabytes:.0f}"
    return [
        at_least(times_of("a step", ours, theirs), speedup, UNET_SPEEDUP, "x"),
        at_most(memory, 100 * ours.megabytes / theirs.megabytes, UNET_MEMORY_PERCENT, "%"),
    ]
