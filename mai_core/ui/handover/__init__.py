"""The Hand over page's sections."""
