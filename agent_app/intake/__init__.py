"""The accident-intake dialogue."""
