"""One column that holds every registered type. A new type needs an entry here."""

import random

import numpy as np

from support.array_files import packed
from support.groups import conn, group
from support.sample_files import dense_pvp, example, float_list, framed, npy

SIDE, NF, FRAMES = 8, 2, 5
HALF = {"nxScale": 0.5, "nyScale": 0.5}
SOFT = {"VThresh": 0.1, "AMin": 0, "AShift": 0.1}
LCA = {**SOFT, "timeConstantTau": 5}
NOISY = {"noiseAmpE": 3, "noiseFreqE": 500}
FIXED = {"plasticityFlag": False, "normalizeMethod": "none"}
RANDOM = {"weightInitType": "UniformRandomWeight", "wMinInit": -0.1, "wMaxInit": 0.2}
LEARNING = {**RANDOM, "normalizeMethod": "normalizeL2", "dWMax": 0.01, "weightUpdatePeriod": 2}
PATCH = {"nxp": 3, "nyp": 3}
SCALING = {"scaleFactorMin": 0.5, "scaleFactorMax": 2}
PACE = {"targetName": "Energy", "triggerLayerName": "In", "baseMin": 0.5, "growthFactor": 0.1}

# These layers take the input on channel 0, and a positive constant on channel 1.
DRIVEN = {
    "HyPerLayer": {"InitVType": "ZeroV"},
    "ANNLayer": {"InitVType": "GaussianRandomV", "VThresh": 0.1, "AMin": 0, "VWidth": 0.2},
    "ANNErrorLayer": {"InitVType": "DiscreteUniformRandomV", "errScale": 2},
    "ANNSquaredLayer": {"InitVType": "InitVFromFile", "Vfilename": "0.pvp"},
    "PtwiseProductLayer": {"InitVType": "ConstantV", "valueV": 1},
    "PtwiseQuotientLayer": {"triggerLayerName": "In"},
    "LeakyIntegrator": {"integrationTime": 3},
    "FirmThresholdCostLayer": {"VThresh": 0.5},
    "DependentFirmThresholdCostLayer": {"originalLayerName": "ANNLayer"},
    "GaussianNoiseLayer": {},
    "DropoutLayer": {"probability": 30},
    "MaskLayer": {"maskMethod": "layer", "maskLayerName": "ANNLayer"},
    "RotateLayer": {"angleMin": 0, "angleMax": 90, "angleUnits": "degrees"},
    "ScaleXLayer": SCALING,
    "ScaleYLayer": SCALING,
    "HyPerLCALayer": {**LCA, "adaptiveTimeScaleProbe": "AdaptiveTimeScaleProbe"},
    "MomentumLCALayer": {**LCA, "LCAMomentumRate": 0.5},
    "ISTALayer": {**LCA, "sparseLayer": True},
    "LIF": NOISY,
    "LIFGap": NOISY,
    "Retina": {"backgroundRate": 300, "absRefractoryPeriod": 1},
}
FOLLOWERS = {
    "CloneVLayer": {"originalLayerName": "LIF"},
    "GapLayer": {"originalLayerName": "LIFGap"},
    "SigmoidLayer": {"originalLayerName": "LIF"},
    "RescaleLayer": {"originalLayerName": "In", "rescaleMethod": "meanstd"},
    "BackgroundLayer": {"originalLayerName": "ANNLayer", "nf": NF + 1},
    "BinningLayer": {"originalLayerName": "Winner", "delay": 1},
}
# Each of these has a connection that delivers from the input to one layer, "Sum".
WEIGHTS = {
    "UniformWeight": {"weightInit": 0.1, "normalizeMethod": "normalizeSum"},
    "OneToOneWeights": {"weightInit": 0.5, "pvpatchAccumulateType": "stochastic"},
    "IdentWeight": {},
    "OneToOneWeightsWithDelays": {"weightInit": 1, "numAxonalArbors": 2, "delay": 1},
    "SmartWeight": {"normalizeMethod": "normalizeGroup", "normalizeGroupName": "UniformWeight"},
    "GaussianRandomWeight": {"normalizeMethod": "normalizeContrastZeroMean", "strength": 0.1},
    "DiscreteUniformRandomWeight": {
        **{"wMin": 0.1, "wMax": 1, "numValues": 3},
        **{"normalizeMethod": "normalizeMax", "sharedWeights": False},
    },
}
LAYER_PROBES = {
    "L0NormProbe": {},
    "L1NormProbe": {},
    "L2NormProbe": {"energyProbe": "Energy"},
    "FirmThresholdCostFnProbe": {"VThresh": 0.3},
    "L0NormLCAProbe": {},
    "L1NormLCAProbe": {"energyProbe": "Energy"},
    "FirmThresholdCostFnLCAProbe": {},
    "StatsProbe": {},
    "RequireAllZeroActivityProbe": {"nnzThreshold": 1000},
}
COLUMN_PROBES = {
    "QuotientProbe": {"numerator": "Energy", "denominator": "L1NormProbe"},
    "AdaptiveTimeScaleProbe": PACE,
    "KneeTimeScaleProbe": PACE,
    "LogTimeScaleProbe": PACE,
}


def layer(keyword, name, phase, **settings):
    return group(keyword, name, **{"nf": NF, "phase": phase, **settings})


def weighted(kind, **settings):
    return conn("HyPerConn", "In", "Sum", kind, weightInitType=kind, **FIXED | PATCH | settings)


def probe(keyword, name, **settings):
    return group(keyword, name, probeOutputFile=f"{name}.txt", **settings)


def inputs():
    shown = {"displayPeriod": 2, "batchMethod": "random"}
    yield layer("PvpLayer", "In", 1, inputPath="frames.pvp", mirrorBCflag=True, **shown)
    yield layer("PvpListLayer", "Listed", 1, inputPath="frames.txt", **shown)
    yield group("InputRegionLayer", "Region", nf=NF, originalLayerName="Listed")
    yield layer("FilenameParsingLayer", "Class", 0, inputLayerName="Listed", classList="class.txt")
    yield layer("ConstantLayer", "Floor", 0, InitVType="UniformRandomV", minV=0.1, maxV=0.3)


def layers():
    for keyword, settings in DRIVEN.items():
        start = {} if keyword in ("LIF", "LIFGap", "Retina") else {"InitVType": "ZeroV"}
        yield layer(keyword, keyword, 2, **start | settings)
        yield conn("IdentConn", "In", keyword)
        yield conn("IdentConn", "Floor", keyword, channelCode=1)
    for keyword, settings in FOLLOWERS.items():
        yield layer(keyword, keyword, 3, **settings)
    yield conn("RescaleConn", "GapLayer", "LIFGap", channelCode=3, scale=0.1)


def connections(depth):
    for name, phase, shape in (("Sum", 2, {}), ("Code", 2, HALF), ("Back", 3, {})):
        yield layer("HyPerLayer", name, phase, InitVType="ZeroV", **shape)
    yield from (weighted(kind, nzp=depth, **settings) for kind, settings in WEIGHTS.items())
    yield conn("HyPerConn", "In", "Sum", "Local", sharedWeights=False, **PATCH, **LEARNING)
    momentum = {"momentumMethod": "viscosity", "timeConstantTau": 2, "nzp": depth}
    yield conn("MomentumConn", "In", "Code", "Coder", **PATCH, **LEARNING, **momentum)
    borrowed = {"originalConnName": "Coder"}
    yield conn("CloneConn", "Listed", "Code", "Clone", delay=1, **borrowed)
    yield conn("PlasticCloneConn", "ANNLayer", "Code", "Helper", **borrowed)
    yield conn("CopyConn", "In", "Code", "Copy", normalizeMethod="normalizeMax", **borrowed)
    yield conn("TransposeConn", "Code", "Back", "Transpose", **borrowed)
    yield group("FeedbackConn", "Feedback", channelCode=-1, **borrowed)

    solved = {"inputLayerName": "In", "dictionaryConnName": "Solved_Residual", "lambda": 0.05}
    yield layer("SparseCodeLayer", "Solved", 2, warmStart=True, **solved, **HALF)
    yield layer("HyPerLayer", "Residual", 3, InitVType="ZeroV")
    yield conn("IdentConn", "In", "Residual")
    yield conn("DictionaryConn", "Solved", "Residual", channelCode=1, nxp=4, nyp=4, nzp=depth)

    yield layer("HyPerLayer", "Total", 2, broadcastFlag=True, InitVType="ZeroV")
    chancy = {"pvpatchAccumulateType": "stochastic", "sharedWeights": False, "nxp": 1, "nyp": 1}
    yield conn("HyPerConn", "In", "Total", **chancy, **RANDOM, **FIXED)

    yield layer("HyPerLayer", "Winner", 2, nf=1, InitVType="ZeroV")
    yield conn("WTAConn", "In", "Winner")
    yield layer("HyPerLayer", "Pooled", 2, InitVType="ZeroV", **HALF)
    yield layer("PoolingIndexLayer", "Index", 2, InitVType="ZeroV", **HALF)
    indexed = {"needPostIndexLayer": True, "postIndexLayerName": "Index", "nxp": 1, "nyp": 1}
    yield conn("PoolingConn", "In", "Pooled", "Pool", pvpatchAccumulateType="maxpooling", **indexed)
    yield conn("TransposePoolingConn", "Pooled", "Back", "Unpool", originalConnName="Pool")
    yield conn("ResampleConn", "Pooled", "Back", "Enlarge", method="linear")


CLASSIFIERS = {
    "crossEntropy": {"activation": "softmax", "normalization": "batch"},
    "dice": {"activation": "softmax", "normalization": "instance"},
    "diceCrossEntropy": {"activation": "softmax", "normalization": "group", "numGroups": 1},
    "binaryCrossEntropy": {"activation": "sigmoid", "normalization": "batch"},
}


def training():
    whole = {"broadcastFlag": True}
    yield layer("NpyLayer", "Sample", 0, inputPath="samples.npy", shuffle=True)
    labels = {"inputPath": "labels.tfrecord", "featureKey": "y", "sameSamplesAs": "Sample"}
    yield layer("TFRecordLayer", "Label", 0, **whole, **labels)
    yield layer("Hdf5Layer", "Dataset", 0, inputPath="samples.h5", sameSamplesAs="Scan")
    moves = {"randomCrop": True, "flipAxes": "xyz", "turnAxes": "xy", "noiseStdDev": 0.1}
    yield layer("NiftiLayer", "Scan", 0, inputPath="scans.txt", standardizeFeatures=True, **moves)
    yield layer("CsvLayer", "Row", 0, **whole, inputPath="labels.csv", sameSamplesAs="Sample")
    yield layer("ActivationLayer", "Hidden", 1, activation="tanh", dropoutRate=0.2)
    yield layer("ActivationLayer", "Middle", 2, activation="tanh", **whole)
    yield layer("ActivationLayer", "Guess", 3, **whole)
    yield conn("Conv3DConn", "Sample", "Hidden", weightInitType="GlorotUniformWeight")
    yield conn("TransposeConv3DConn", "Sample", "Hidden", "Adjoint", nxp=2, dilationY=2)
    yield conn("DenseConn", "Hidden", "Middle", weightInitType="HeNormalWeight")
    yield conn("DenseConn", "Middle", "Guess", weightInitType="FileWeight", initWeightsFile="w.npy")
    ends = {"outputLayerName": "Guess", "targetLayerName": "Label"}
    yield group("BackpropTrainer", "Trainer", loss="mse", learningRate=0.01, momentum=0.9, **ends)
    yield layer("ActivationLayer", "Rival", 1, **whole)
    yield conn("DenseConn", "Sample", "Rival")
    ends["outputLayerName"] = "Rival"
    yield group("BackpropTrainer", "Second", loss="mae", logFile="second.csv", **ends)
    yield layer("NpyLayer", "Classes", 0, nf=1, inputPath="classes.npy", displayPeriod=0)
    for loss, settings in CLASSIFIERS.items():
        yield layer("ActivationLayer", f"{loss}Guess", 1, **settings)
        yield conn("IdentConn", "Sample", f"{loss}Guess")
        ends = {"outputLayerName": f"{loss}Guess", "targetLayerName": "Classes"}
        yield group("BackpropTrainer", f"{loss}Trainer", loss=loss, logFile=f"{loss}.csv", **ends)


def probes():
    yield probe("ColumnEnergyProbe", "Energy")
    for keyword, settings in LAYER_PROBES.items():
        yield probe(keyword, keyword, targetLayer="HyPerLCALayer", **settings)
    for keyword, settings in COLUMN_PROBES.items():
        yield probe(keyword, keyword, **settings)


# The types whose rule does not carry over to volumes.
FLAT_ONLY = {
    "PictureLayer": layer("PictureLayer", "Photo", 0, inputPath="pictures.txt", shuffle=True),
    "ImageLayer": layer("ImageLayer", "Picture", 0, inputPath="pictures.txt", displayPeriod=1),
    **{
        kind: weighted(kind) for kind in ("Gauss2DWeight", "CoCircWeight", "SpreadOverArborsWeight")
    },
}


def params(depth, flat_only=()):
    size = {"nx": SIDE, "ny": SIDE, "nz": depth, "nbatch": 2}
    saving = {"checkpointWrite": True, "checkpointWriteDir": "saved"}
    run = {"stopTime": 6, "randomSeed": 12345678, "checkpointWriteStepInterval": 3}
    groups = [group("HyPerCol", "column", errorOnNotANumber=True, **size, **saving, **run)]
    groups += [*inputs(), *layers(), *connections(depth), *training(), *probes()]
    return "".join(groups + [FLAT_ONLY[kind] for kind in flat_only])


def input_files(depth):
    numbers = random.Random(1)
    frames = [[numbers.random() for _ in range(depth * SIDE * SIDE * NF)] for _ in range(FRAMES)]
    shape = (SIDE, SIDE * depth, NF)
    volumes = np.reshape(frames, (FRAMES, depth, SIDE, SIDE, NF))[:, :, 1:]
    files = {
        "frames.pvp": dense_pvp(frames, *shape),
        "frames.txt": "".join(f"{n}.pvp\n" for n in range(FRAMES)),
        "pictures.txt": "".join(f"{n}.pgm\n" for n in range(FRAMES)),
        "class.txt": "1\n2\n",
        "samples.npy": npy([v for frame in frames for v in frame], (FRAMES, depth, SIDE, SIDE, NF)),
        "labels.tfrecord": b"".join(framed(example(y=float_list(frame[:NF]))) for frame in frames),
        "labels.csv": "".join(f"{frame[0]},{frame[1]}\n" for frame in frames),
        "samples.h5": packed("a.h5", volumes),
        "scans.txt": "".join(f"{n}.nii\n" for n in range(FRAMES)),
        "classes.npy": npy([v > 0.5 for f in frames for v in f[::NF]], (FRAMES, depth, SIDE, SIDE)),
        "w.npy": npy(frames[0][: NF * NF], (NF, NF)),
    }
    for n, frame in enumerate(frames):
        files[f"{n}.pvp"] = dense_pvp([frame], *shape)
        files[f"{n}.nii"] = packed("a.nii", volumes[n])
        files[f"{n}.pgm"] = b"P5 8 8 255\n" + numbers.randbytes(SIDE * SIDE)
    return files
