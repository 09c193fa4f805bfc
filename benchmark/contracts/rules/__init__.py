"""The parts of the protocol that belong to one track each."""
