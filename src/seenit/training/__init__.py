"""Training, one folder a method. Torch is imported here and nowhere else."""
