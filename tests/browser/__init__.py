"""A package, so that its tests can share a browser and a server which end before any other test begins."""
