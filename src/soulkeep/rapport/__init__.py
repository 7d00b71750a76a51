"""The sync rate: a daily score of how the person talks to their agent, which sets the agent's tone.

`soul syncrate` runs often, so `scoring` and `notices` load neither numpy nor the model client.
"""
