"""What the plugins, the remote worker and the service have in common.

Every installer copies this whole package beside the code that it installs. Its modules import
each other by relative imports, since the package has a different parent in each place.
"""
