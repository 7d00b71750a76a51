"""Proposals for any file, and the versions that make each change reversible."""
