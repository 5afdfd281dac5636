"""Maximum mean discrepancy (MMD), a distance between the distributions of two samples."""

import torch
from torch import Tensor


def squared_mmd(x: Tensor, y: Tensor, width: Tensor | float | None = None) -> Tensor:
    """Return the unbiased estimate of the squared MMD (equation 8), which may be negative.

    Args:
        x: [sample, feature], with at least two rows.
        y: The other sample, likewise.
        width: The kernel is exp(-distance² / width). None uses the median squared distance among all the rows.
    """
    both, n, m = torch.cat([x, y]), len(x), len(y)
    distances = _squared_distances(both)
    kernel = torch.exp(-distances / (_median(distances) if width is None else width))
    within_x = kernel[:n, :n]
    within_y = kernel[n:, n:]
    return (
        (within_x.sum() - within_x.trace()) / (n * (n - 1))
        + (within_y.sum() - within_y.trace()) / (m * (m - 1))
        - 2 * kernel[:n, n:].mean()
    )


def rank_by_mmd(target: Tensor, candidates: dict[str, Tensor]) -> list[tuple[str, float]]:
    """Return the name and squared MMD from `target` of each of the `candidates`, nearest first.

    All samples are [sample, feature]. The kernel's width comes from `target` alone, so that the values are comparable.
    """
    width = _median(_squared_distances(target))
    found = {name: float(squared_mmd(target, sample, width)) for name, sample in candidates.items()}
    return sorted(found.items(), key=lambda pair: pair[1])


def _squared_distances(rows: Tensor) -> Tensor:
    rows = rows - rows.mean(dim=0)  # centring reduces rounding error
    norms = rows.square().sum(dim=1)
    return (norms[:, None] + norms - 2 * rows @ rows.T).clamp(min=0)


def _median(distances: Tensor) -> Tensor:
    rows, columns = torch.triu_indices(len(distances), len(distances), 1, device=distances.device)
    return distances.detach()[rows, columns].median().clamp(min=1e-6)
