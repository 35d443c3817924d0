"""Two small columns that between them hold every type of layer, connection and probe."""

import gzip
import random

import numpy as np

from support.array_files import packed
from support.checkpointing import input_file
from support.sample_files import example, float_list, framed
from support.training import noise, regression

LAYERS = """
HyPerCol "column" = {
    nx = 8; ny = 8; nbatch = 2; stopTime = 2; randomSeed = 12345678; outputPath = "output";
};
ImageLayer "Image" = { nf = 1; phase = 1; inputPath = "HOME/images.txt"; displayPeriod = 1;
    batchMethod = "random"; jitterChangeInterval = 1; maxShiftX = 1; autoResizeFlag = true;
    writeFrameToTimestamp = true; };
PvpLayer "Frames" = { nf = 1; inputPath = "HOME/input.pvp"; displayPeriod = 1; writeStep = -1; };
PvpListLayer "Listed" = { #include "Frames"; @inputPath = "HOME/frames.txt"; };
PictureLayer "Photo" = { nf = 1; inputPath = "HOME/images.txt"; writeStep = -1; };
Hdf5Layer "Dataset" = { nf = 1; inputPath = "HOME/samples.h5"; flipAxes = "xy"; writeStep = -1; };
NiftiLayer "Scan" = { nf = 1; inputPath = "HOME/scans.txt"; writeStep = -1; };
CsvLayer "Row" = { broadcastFlag = true; nf = 2; inputPath = "HOME/rows.csv"; writeStep = -1; };
InputRegionLayer "Region" = { originalLayerName = "Image"; writeStep = -1; };
FilenameParsingLayer "Class" = { broadcastFlag = true; nf = 2; inputLayerName = "Image";
    classList = "HOME/classes.txt"; };
HyPerLayer "Sum" = { nf = 1; phase = 2; writeStep = -1; };
HyPerLCALayer "Code" = { nf = 2; nxScale = 0.5; nyScale = 0.5; phase = 3; sparseLayer = true;
    VThresh = 0.01; AMin = 0; timeConstantTau = 9.5; InitVType = "UniformRandomV";
    adaptiveTimeScaleProbe = "Steps"; };
ConstantLayer "Constant" = { #include "Sum"; InitVType = "GaussianRandomV"; };
LeakyIntegrator "Leaky" = { nf = 1; nxScale = 1.5; nyScale = 1.5; writeStep = -1;
    InitVType = "InitVFromFile"; Vfilename = "HOME/input.pvp"; };
FirmThresholdCostLayer "Firm" = { #include "Sum"; VThresh = 0.1; };
DependentFirmThresholdCostLayer "Dependent" = { #include "Sum"; originalLayerName = "Code"; };
MaskLayer "Mask" = { #include "Sum"; maskMethod = "layer"; maskLayerName = "Region"; };
RotateLayer "Rotate" = { #include "Sum"; angleMin = 1; angleMax = 9; angleUnits = "degrees";
    writeAnglesFile = "angles.txt"; };
ScaleXLayer "ScaleX" = { #include "Sum"; scaleFactorMin = 0.9; scaleFactorMax = 1.1; };
ScaleYLayer "ScaleY" = { #include "ScaleX"; };
CloneVLayer "Clone" = { #include "Sum"; @phase = 3; originalLayerName = "Sum"; };
RescaleLayer "Rescale" = { #include "Clone"; rescaleMethod = "meanstd"; };
BackgroundLayer "Background" = { #include "Clone"; @nf = 2; };
BinningLayer "Bins" = { #include "Clone"; @nf = 3; };
SigmoidLayer "Sigmoid" = { #include "Clone"; };
GapLayer "Gap" = { #include "Clone"; @originalLayerName = "LIFGap"; };
HyPerLayer "Pooled" = { #include "Sum"; nxScale = 0.5; nyScale = 0.5; };
PoolingIndexLayer "Winners" = { #include "Pooled"; };
HyPerLayer "Whole" = { #include "Sum"; broadcastFlag = true; };
HyPerLayer "Silent" = { #include "Sum"; InitVType = "ZeroV"; };

MomentumConn "CodeToSum" = { channelCode = 1; nxp = 4; nyp = 4; weightUpdatePeriod = 1; dWMax = 0.1;
    weightInitType = "UniformRandomWeight"; wMinInit = -1; wMaxInit = 1; momentumMethod = "simple";
    normalizeMethod = "normalizeL2"; };
TransposeConn "SumToCode" = { channelCode = 0; originalConnName = "CodeToSum"; writeStep = -1; };
FeedbackConn "Feedback" = { channelCode = 0; originalConnName = "CodeToSum"; writeStep = -1; };
CloneConn "CodeToFirm" = { channelCode = 0; originalConnName = "CodeToSum"; };
PlasticCloneConn "CodeToMask" = { channelCode = 0; originalConnName = "CodeToSum"; };
HyPerConn "ImageToSum" = { channelCode = 0; nxp = 3; nyp = 3; sharedWeights = false; delay = 1;
    weightInitType = "Gauss2DWeight"; normalizeMethod = "normalizeSum"; weightUpdatePeriod = 1;
    dWMax = 0.01; };
CopyConn "ImageToFirm" = { channelCode = 0; originalConnName = "ImageToSum"; writeStep = -1;
    normalizeMethod = "normalizeGroup"; normalizeGroupName = "ImageToSum"; };
HyPerConn "ImageToLIF" = { channelCode = 0; nxp = 3; nyp = 3; plasticityFlag = false;
    weightInitType = "UniformWeight"; weightInit = 0.5; normalizeMethod = "normalizeMax";
    pvpatchAccumulateType = "stochastic"; writeStep = -1; };
HyPerConn "ClassToSum" = { channelCode = 0; sharedWeights = false; weightUpdatePeriod = 1;
    dWMax = 0.01; weightInitType = "GaussianRandomWeight"; normalizeMethod = "normalizeL2"; };
IdentConn "GapToLIFGap" = { channelCode = 3; };
IdentConn "ImageToPtwiseProductLayer" = { channelCode = 0; };
IdentConn "FramesToPtwiseProductLayer" = { channelCode = 1; };
IdentConn "ImageToPtwiseQuotientLayer" = { channelCode = 0; };
IdentConn "ConstantToPtwiseQuotientLayer" = { channelCode = 1; };
IdentConn "FramesToRotate" = { channelCode = 0; };
RescaleConn "ListedToScaleX" = { channelCode = 0; scale = 0.5; };
WTAConn "BinsToScaleY" = { channelCode = 0; };
PoolingConn "ImageToPooled" = { channelCode = 0; pvpatchAccumulateType = "maxpooling"; nxp = 1;
    nyp = 1; needPostIndexLayer = true; postIndexLayerName = "Winners"; };
TransposePoolingConn "PooledToMask" = { channelCode = 0; originalConnName = "ImageToPooled"; };
ResampleConn "PooledToFirm" = { channelCode = 0; method = "linear"; };
PoolingConn "ImageToWhole" = { channelCode = 0; pvpatchAccumulateType = "avgpooling"; nxp = 1;
    nyp = 1; };

ColumnEnergyProbe "Energy" = { probeOutputFile = "energy.txt"; };
L2NormProbe "Error" = { targetLayer = "Sum"; energyProbe = "Energy"; textOutputFlag = false; };
L1NormLCAProbe "Cost" = { #include "Error"; @targetLayer = "Code"; };
L0NormLCAProbe "Count" = { #include "Cost"; };
FirmThresholdCostFnLCAProbe "FirmCost" = { #include "Cost"; };
L0NormProbe "L0" = { #include "Error"; };
L1NormProbe "L1" = { #include "Error"; };
FirmThresholdCostFnProbe "FirmNorm" = { #include "Error"; };
QuotientProbe "Ratio" = { numerator = "L1"; denominator = "Energy"; probeOutputFile = "part.txt"; };
StatsProbe "Stats" = { targetLayer = "Rotate"; probeOutputFile = "stats.txt"; };
RequireAllZeroActivityProbe "Zero" = { targetLayer = "Silent"; textOutputFlag = false; };
AdaptiveTimeScaleProbe "Steps" = { targetName = "Energy"; probeOutputFile = "steps.txt"; };
KneeTimeScaleProbe "Knee" = { targetName = "Energy"; textOutputFlag = false; };
LogTimeScaleProbe "Log" = { #include "Knee"; };
ISTALayer "ISTALayer" = { #include "Sum"; VThresh = 0.1; };
SparseCodeLayer "Solved" = { nf = 2; phase = 1; writeStep = -1; lambda = 0.1; maxIterations = 2;
    tolerance = 0.9; inputLayerName = "Frames"; dictionaryConnName = "Atoms"; };
HyPerLayer "Residual" = { #include "Sum"; };
IdentConn "FramesToResidual" = { channelCode = 0; };
DictionaryConn "Atoms" = { preLayerName = "Solved"; postLayerName = "Residual"; channelCode = 1;
    nxp = 3; nyp = 3; writeStep = -1; };
"""
PLAIN = """ANNLayer MomentumLCALayer ANNErrorLayer ANNSquaredLayer PtwiseProductLayer
PtwiseQuotientLayer GaussianNoiseLayer DropoutLayer LIF LIFGap Retina"""


def write_layers(test):
    """Returns the path of the params file, which can be run from any folder."""
    names = ["cat0.pgm", "dog1.pgm", "cat2.pgm", "dog3.pgm", "cat4.pgm", "dog5.pgm"]
    paths = [test.write(n, b"P5 9 9 255\n" + random.Random(n).randbytes(81)) for n in names]
    test.write("images.txt", "".join(f"{path}\n" for path in paths))
    test.write("classes.txt", "cat\ndog\n")
    test.write("frames.txt", f"{test.write('input.pvp', input_file())}\n" * 2)
    samples = np.reshape(noise("samples", 3 * 64), (3, 8, 8))
    test.write("samples.h5", packed("a.h5", samples))
    test.write("scans.txt", f"{test.write('scan.nii', packed('a.nii', samples[:1]))}\n" * 3)
    test.write("rows.csv", "1,2\n3,4\n5,6\n")
    plain = "".join(f'{kind} "{kind}" = {{ #include "Sum"; }};\n' for kind in PLAIN.split())
    return test.write("layers.params", LAYERS.replace("HOME", str(test.folder)) + plain)


def write_training(test):
    """The same for a network that is trained on .npy and TFRecord samples."""
    network = regression(steps=4)
    for name, count, key in (("train", 6, "inputPath"), ("held", 5, "validationPath")):
        records = (framed(example(y=float_list(noise(i, 3)))) for i in range(count))
        path = test.write(f"{name}.tfrecord", gzip.compress(b"".join(records)))
        network["target"][key] = str(path)
    network.add("TFRecordLayer", "target", **network["target"], featureKey="y")
    network.layer("wide", 3, 2, phase=network["joined"]["phase"], normalization="batch")
    network.transposed("block", "wide", nzp=1, nyp=1, nxp=2)
    network.dense("wide", "hidden")
    test.lay_out(network)
    text = network.text()
    for name in network.arrays:
        text = text.replace(f'"{name}.npy"', f'"{test.folder}/{name}.npy"')
    return test.write("training.params", text)
