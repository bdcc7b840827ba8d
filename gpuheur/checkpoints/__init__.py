"""Saving a run as it goes, and resuming it."""

from .checkpoint import Checkpoint, CheckpointError

__all__ = ["Checkpoint", "CheckpointError"]
