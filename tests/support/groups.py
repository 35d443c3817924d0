"""Writes the groups of a params file."""

NX, NY, BATCH = 16, 8, 2
BROADCAST = None  # in place of a scale


def group(keyword, name, **settings):
    def text(value):
        return f'"{value}"' if isinstance(value, str) else str(value).lower()

    body = " ".join(f"{key} = {text(value)};" for key, value in settings.items())
    return f'{keyword} "{name}" = {{ {body} }};\n'


def column(steps=1, **settings):
    settings = {"nx": NX, "ny": NY, "nbatch": BATCH, "lastCheckpointDir": "last", **settings}
    return group("HyPerCol", "column", stopTime=steps, outputPath="output", **settings)


def conn(keyword, pre, post, name=None, **settings):
    settings = {"preLayerName": pre, "postLayerName": post, "channelCode": 0, **settings}
    return group(keyword, name or f"{pre}_{post}", **settings)


def shaped(scale, nf):
    size = {"broadcastFlag": True} if scale is BROADCAST else {"nxScale": scale, "nyScale": scale}
    return {**size, "nf": nf}
