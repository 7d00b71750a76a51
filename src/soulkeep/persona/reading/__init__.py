"""What a message or a draft means, by a small trained model. `training/persona/train.py` makes it."""
