"""Rule-based readers of English prose, written from the training split alone."""
