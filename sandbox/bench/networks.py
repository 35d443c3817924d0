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


def steady_code(activity: float) -> str:
    """The time constant is so long that the share of active neurons stays as it began."""
    threshold = f"{1 - activity:.6f}"
    return f"""{RANDOM_V} sparseLayer = true; timeConstantTau = 1e12;
   VThresh = {threshold}; AMin = 0; AShift = {threshold};"""


@dataclass(frozen=True)
class Lca:
    """An LCA with a convolutional dictionary."""

    batch: int = 1
    side: int = 64
    features: int = 100
    patch: int = 8
    stride: int = 2
    activity: float = 0.03

    def params(self) -> str:
        borrowed = 'originalConnName = "CodeToRecon"; writeStep = -1;'
        return "".join(
            [
                column(self.side, self.batch),
                layer("ConstantLayer", "Input", 3, 0, more=RANDOM_V),
                layer("HyPerLayer", "Error", 3, 1),
                layer(
                    "HyPerLCALayer",
                    "Code",
                    self.features,
                    2,
                    1 / self.stride,
                    steady_code(self.activity),
                ),
                layer("HyPerLayer", "Recon", 3, 3),
                conn("IdentConn", "Input", "Error"),
                conn("IdentConn", "Recon", "Error", 1),
                conn("HyPerConn", "Code", "Recon", more=fixed_weights(self.patch)),
                conn("TransposeConn", "Error", "Code", more=borrowed),
            ]
        )

    def for_peer(self) -> str:
        return f"lca:{self.batch},{self.side},{self.features},{self.patch},{self.stride}"


@dataclass(frozen=True)
class MatrixLca:
    """An LCA whose atoms are as large as its grey pictures."""

    batch: int = 32
    side: int = 28
    features: int = 256
    activity: float = 0.1

    def params(self) -> str:
        code = f"broadcastFlag = true; nf = {self.features}; phase = 2; writeStep = -1;"
        borrowed = 'originalConnName = "CodeToError"; writeStep = -1;'
        return "".join(
            [
                column(self.side, self.batch),
                layer("ConstantLayer", "Input", 1, 0, more=RANDOM_V),
                layer("HyPerLayer", "Error", 1, 1),
                f'HyPerLCALayer "Code" = {{ {code} {steady_code(self.activity)} }};\n',
                conn("IdentConn", "Input", "Error"),
                conn("HyPerConn", "Code", "Error", 1, fixed_weights(self.side)),
                conn("TransposeConn", "Error", "Code", more=borrowed),
            ]
        )

    def for_peer(self) -> str:
        return f"matrix:{self.batch},{self.side**2},{self.features}"
