"""From a field and a split to what a production model is fitted and tested on."""

from dataclasses import replace

from cbm.learning.trainer import Trainer
from cbm.production.data.splits import divide

PLAIN = Trainer(
    epochs=20, epoch_size=None, batch_size=32, optimizer="adam", learning_rate=1e-3, weight_decay=0.0,
    schedule="constant", clip=None, loss="squared", scaling="zscore",
)  # fmt: skip


def plain_trainer(**changes):
    """Adam at a constant rate on squared errors of z-scores, as in the papers."""
    return replace(PLAIN, **changes)


def partition_of(field, split, schedule):
    return schedule.with_validation(divide(split, field, schedule.min_history), split)


def train_and_validation(field, split, schedule):
    return schedule.training(partition_of(field, split, schedule))
