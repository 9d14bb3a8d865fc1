"""The model gateway: the only code that talks to a provider."""
