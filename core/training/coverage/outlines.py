"""Train the two perceptrons that redraw a noisy mask's outlines: ``python -m training.coverage.outlines``."""

import numpy as np
import torch
from torch import nn

from limner.arrays import Array
from limner.distance.coverage.masks.detection import smooth_coverage
from limner.distance.coverage.masks.outlines import Outline
from limner.grid.morphology import boundary
from limner.networks import save_weights
from limner.scenes.masks import corrupt, lines
from limner.scenes.nuclei import nuclei
from limner.steps import drain
from training.coverage.shapes import scatter
from training.coverage.textures import Rng, chance, log_uniform

SEED = 0
SCENES = {2: 400, 3: 120}  # For each number of dimensions.
STEPS, BATCH = 5000, 1024


def draw_mask(rng: Rng, ndim: int) -> Array:
    """Crowded objects, some with cracks between them; or lines, with or without the objects."""
    if ndim == 2:
        labels = scatter(rng, log_uniform(rng, 7, 36), str(rng.choice(["nuclei", "nuclei", "discs", "grains"]))).labels
    else:
        labels = nuclei(rng, (32, 32, 32), radius=log_uniform(rng, 3, 8))[1]
    cracks = boundary(labels) & ~boundary(labels > 0) & (labels % 4 == 0)
    mask = (labels > 0) & ~cracks
    return mask & chance(rng, 0.3) | lines(rng, mask.shape, 8, radius=rng.uniform(0, 2.5)) if chance(rng, 0.3) else mask


def draw_examples(rng: Rng, ndim: int) -> Array:
    """A row for each of some doubtful pixels of a noisy mask: its features, its own evidence, and the truth."""
    clean = draw_mask(rng, ndim)
    noisy = corrupt(rng, clean, log_uniform(rng, 0.003, 0.25), rng.uniform(0, 0.8) ** 2)
    p, noise, _ = drain(smooth_coverage(noisy, (1,) * ndim, None, None, None))
    evidence = noise.evidence(noisy, noise.salt, noise.fill)
    outline = Outline(p, evidence)
    at = rng.permutation(outline.at)[:3000]
    return np.vstack([outline.features(at), evidence.take(at), clean.take(at)], dtype=np.float32).T


def train(ndim: int) -> dict[str, Array]:
    """The weights of a perceptron that gives a pixel's prior log odds of lying inside."""
    rng = np.random.default_rng([SEED, ndim])
    examples = torch.from_numpy(
        np.ascontiguousarray(np.vstack([draw_examples(rng, ndim) for _ in range(SCENES[ndim])]))
    )
    torch.manual_seed(SEED)
    layers = nn.Linear(examples.shape[1] - 2, 32), nn.Linear(32, 16), nn.Linear(16, 1)
    network = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU(), layers[2])
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, STEPS, pct_start=0.1)
    for _ in range(STEPS):
        batch = examples[torch.randint(len(examples), (BATCH,))]
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(
            network(batch[:, :-2])[:, 0] + batch[:, -2], batch[:, -1]
        ).backward()
        optimiser.step()
        schedule.step()
    parts = {f"{ndim}d{index}": layer.weight for index, layer in enumerate(layers)}
    parts |= {f"{ndim}d{index}_bias": layer.bias for index, layer in enumerate(layers)}
    return {name: part.detach().half().numpy() for name, part in parts.items()}


if __name__ == "__main__":
    torch.set_num_threads(1)
    save_weights("outlines", train(2) | train(3))
