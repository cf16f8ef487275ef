"""Train the U-Net's weights for images and masks: ``PYTHONPATH=core python -m training.coverage BOWL CHECKPOINTS``.

A stage whose checkpoint is in the folder CHECKPOINTS is not run again.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch

from limner.networks import save_weights
from limner.networks.inputs import INPUTS
from limner.networks.unet import OUTPUTS
from training.coverage.bowl import Bowl
from training.coverage.fields import FIRST, IMAGES, MASKS, MIXED, batches
from training.coverage.model import UNet, losses

SEED = 0
STEPS = 1500  # In a stage.
# Each stage's mixture of scenes, its first and last learning rate, and the shipped weights that it ends in, if any.
STAGES = (
    (FIRST, 0.006, 0.006, None),
    (MIXED, 0.006, 0.006, None),
    (MIXED, 0.006, 0.0048, None),
    (MIXED, 0.0048, 0.0036, None),
    (MIXED, 0.0036, 0.0024, None),
    (MIXED, 0.0024, 0.0012, None),
    (MIXED, 0.0012, 0, None),
    (MASKS, 0.003, 0.0015, None),
    (MASKS, 0.0015, 0, "masks"),
    (IMAGES, 0.003, 0.002, None),
    (IMAGES, 0.002, 0.001, None),
    (IMAGES, 0.001, 0, "images"),
)
FORK = 6  # The stages for masks and those for images both start from this one.
WARM_UP = 150  # Steps.


def train(bowl: Bowl, checkpoints: Path) -> None:
    """Run the `STAGES`, and replace the shipped weights. Muon fits the kernels, and Adam the rest."""
    torch.manual_seed(SEED)
    network = UNet()
    kernels = [value for name, value in network.named_parameters() if name.endswith("matrix")]
    others = [value for name, value in network.named_parameters() if not name.endswith("matrix")]
    muon = torch.optim.Muon(kernels, weight_decay=0.05, ns_steps=4, adjust_lr_fn="match_rms_adamw")
    adam = torch.optim.Adam(others, betas=(0.9, 0.99), fused=True)

    def restore(stage: int) -> None:
        states = torch.load(checkpoints / f"{stage:02}.pt")
        network.load_state_dict(states[0])
        muon.load_state_dict(states[1])
        adam.load_state_dict(states[2])

    for stage, (mixture, first, last, shipped) in enumerate(STAGES):
        if not (checkpoint := checkpoints / f"{stage:02}.pt").exists():
            source = batches(np.random.default_rng([SEED, stage]), bowl, mixture, annealing=last < first)
            total = torch.zeros(len(OUTPUTS))
            for step, rate in enumerate(np.linspace(first, last, STEPS, endpoint=False).tolist()):
                batch = torch.from_numpy(next(source))
                loss = losses(network(batch[..., :INPUTS].contiguous()), batch[..., INPUTS:])
                network.zero_grad()
                loss.sum().backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1, error_if_nonfinite=True)
                for optimiser in (muon, adam):
                    optimiser.param_groups[0]["lr"] = rate * min((stage * STEPS + step + 1) / WARM_UP, 1)
                    optimiser.step()
                total += loss.detach() / STEPS
            torch.save([each.state_dict() for each in (network, muon, adam)], checkpoint)
            report = ", ".join(f"{name} {value:.4f}" for name, value in zip(OUTPUTS, total.tolist(), strict=True))
            print(f"stage {stage}, {time.process_time():.0f} s: {report}", flush=True)
        restore(stage)
        if shipped:
            save_weights(shipped, network.weights())
            restore(FORK)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bowl", type=Path, help="a folder with the Data Science Bowl's images/ and masks/")
    parser.add_argument("checkpoints", type=Path)
    arguments = parser.parse_args()
    arguments.checkpoints.mkdir(exist_ok=True)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    train(Bowl(arguments.bowl), arguments.checkpoints)
