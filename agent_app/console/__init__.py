"""The staff console in the Django admin, and the figures that it and Prometheus show."""
