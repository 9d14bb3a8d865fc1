"""What is remembered. Nothing here knows a model."""
