"""The Django application that holds the other packages together."""
