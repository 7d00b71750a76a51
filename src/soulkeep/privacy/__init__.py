"""Forgetting, protection, backups, and moving in and out."""
