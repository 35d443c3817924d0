"""Trains the network of project/classifier.params for Fashion-MNIST in PyTorch.

Prints its accuracy on the test set in percent, and the seconds that training took.
"""

import copy
import math
import re
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn


def setting(name: str) -> float:
    params = Path("project/classifier.params").read_text()
    return float(re.findall(rf"\b{name} = \[?([\d.]+)", params)[0])


def load(name: str) -> tuple[Any, Any]:
    pictures = torch.from_numpy(np.load(f"{name}.npy")).float()[:, None]
    labels = torch.from_numpy(np.load(f"{name}-labels.npy")).long()
    return (pictures - setting("featureMeans")) / setting("featureDeviations"), labels


def network() -> Any:
    layers: list[Any] = []
    for pre, post in ((1, 32), (32, 64)):
        layers += [nn.Conv2d(pre, post, 3, padding=1, bias=False), nn.MaxPool2d(2)]
        layers += [nn.BatchNorm2d(post), nn.ReLU()]
    layers += [nn.Flatten(), nn.Linear(7 * 7 * 64, 128, bias=False), nn.BatchNorm1d(128), nn.ReLU()]
    layers += [nn.Dropout(setting("dropoutRate")), nn.Linear(128, 10)]
    for layer in layers:
        if isinstance(layer, (nn.Conv2d, nn.Linear)):
            nn.init.xavier_uniform_(layer.weight)
    nn.init.zeros_(layers[-1].bias)
    return nn.Sequential(*layers).to(memory_format=torch.channels_last)


def logits_of(model: Any, pictures: Any) -> Any:
    with torch.no_grad():
        return torch.cat([model.eval()(batch) for batch in pictures.split(100)])


def train(model: Any, pictures: Any, labels: Any) -> Any:
    """Returns the model of the epoch with the least validation loss."""
    held = round(setting("validationShare") * len(labels))
    order = torch.randperm(len(labels))
    validation, training = order[:held], order[held:]
    epochs, batch, warmup = (int(setting(name)) for name in ("maxEpochs", "nbatch", "warmupSteps"))
    steps = epochs * math.ceil(len(training) / batch)
    groups = [
        {"params": [p for p in model.parameters() if (p.ndim > 1) == decays], "weight_decay": decay}
        for decays, decay in ((True, setting("weightDecay")), (False, 0))
    ]
    optimizer = torch.optim.AdamW(groups, setting("learningRate"))

    def factor(step: int) -> float:
        falling = (1 + math.cos(math.pi * (step - warmup) / (steps - warmup))) / 2
        return (step + 1) / warmup if step < warmup else falling

    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, factor)
    kept = []
    for _ in range(epochs):
        model.train()
        for chosen in training[torch.randperm(len(training))].split(batch):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(pictures[chosen]), labels[chosen]).backward()
            optimizer.step()
            schedule.step()
        loss = nn.functional.cross_entropy(
            logits_of(model, pictures[validation]), labels[validation]
        )
        kept.append((float(loss), copy.deepcopy(model)))
    return min(kept, key=lambda pair: pair[0])[1]


def main() -> None:
    torch.set_num_threads(int(sys.argv[1]))
    torch.manual_seed(1)
    start = time.perf_counter()
    model = train(network(), *load("train"))
    seconds = time.perf_counter() - start
    pictures, labels = load("test")
    print(100 * float((logits_of(model, pictures).argmax(1) == labels).float().mean()), seconds)


if __name__ == "__main__":
    main()
