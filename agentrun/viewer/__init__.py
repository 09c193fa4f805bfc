"""Pages for starting runs and reading them."""
