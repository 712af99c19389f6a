"""The Steer page's sections."""
