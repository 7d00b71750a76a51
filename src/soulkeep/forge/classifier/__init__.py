"""What a message asks of the agent, and what a line of an instruction file claims."""
