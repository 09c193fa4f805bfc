"""Public archives to files, and cubes to manifests and back."""
