"""Conversation with the owner's clone or a Relic."""
