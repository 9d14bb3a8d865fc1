"""The home-services assistant."""
