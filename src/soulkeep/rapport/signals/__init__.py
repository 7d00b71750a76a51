"""Signals: one anonymous note a day to a Garden, and one from it. Off until the person joins one."""
