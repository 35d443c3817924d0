"""Params files for networks of any shape, which need no data."""

from dataclasses import dataclass


def column(side: int, batch: int = 1, depth: int = 1) -> str:
    volume = f"nz = {depth};" if depth > 1 else ""
    return f"""HyPerCol "column" = {{
   nx = {side}; ny = {side}; {volume} nbatch = {batch}; dt = 1; stopTime = 1;
   progressInterval = 1e9; randomSeed = 1234567890;
   outputPath = "output"; checkpointWrite = false; lastCheckpointDir = "output/Last";
}};
"""


def layer(kind: str, name: str, nf: int, phase: int, scale: float = 1, more: str = "") -> str:
    return f"""{kind} "{name}" = {{
   nxScale = {scale}; nyScale = {scale}; nf = {nf}; phase = {phase}; writeStep = -1; {more}
}};
"""


def conn(kind: str, pre: str, post: str, channel: int = 0, more: str = "") -> str:
    return f"""{kind} "{pre}To{post}" = {{
   preLayerName = "{pre}"; postLayerName = "{post}"; channelCode = {channel}; {more}
}};
"""


RANDOM_V = 'InitVType = "UniformRandomV"; minV = 0; maxV = 1;'


def fixed_weights(patch: int, low: float = -1, high: float = 1) -> str:
    return f"""nxp = {patch}; nyp = {patch}; plasticityFlag = false; writeStep = -1;
   weightInitType = "UniformRandomWeight"; wMinInit = {low}; wMaxInit = {high};
   normalizeMethod = "normalizeL2";"""


@dataclass(frozen=True)
class Lca:
    """An LCA whose time constant is so long that its share of active neurons stays as it began."""

    batch: int = 1
    side: int = 64
    features: int = 100
    patch: int = 8
    stride: int = 2
    activity: float = 0.03

    def params(self) -> str:
        threshold = f"{1 - self.activity:.6f}"
        solver = f"""{RANDOM_V} sparseLayer = true; timeConstantTau = 1e12;
   VThresh = {threshold}; AMin = 0; AShift = {threshold};"""
        borrowed = 'originalConnName = "CodeToRecon"; writeStep = -1;'
        return "".join(
            [
                column(self.side, self.batch),
                layer("ConstantLayer", "Input", 3, 0, more=RANDOM_V),
                layer("HyPerLayer", "Error", 3, 1),
                layer("HyPerLCALayer", "Code", self.features, 2, 1 / self.stride, solver),
                layer("HyPerLayer", "Recon", 3, 3),
                conn("IdentConn", "Input", "Error"),
                conn("IdentConn", "Recon", "Error", 1),
                conn("HyPerConn", "Code", "Recon", more=fixed_weights(self.patch)),
                conn("TransposeConn", "Error", "Code", more=borrowed),
            ]
        )

    def for_peer(self) -> str:
        return f"lca:{self.batch},{self.side},{self.features},{self.patch},{self.stride}"
