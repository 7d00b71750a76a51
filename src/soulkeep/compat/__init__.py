"""soul-archive's folder: adopting one, and writing one."""
