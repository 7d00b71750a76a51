"""Layout of the portrait's charts and notes."""
