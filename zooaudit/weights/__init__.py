"""Weights: the tensors of any model, and the checkpoints that hold nothing else."""
