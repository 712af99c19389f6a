"""The Clusters page's sections."""
