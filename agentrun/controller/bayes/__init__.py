"""The controller of protocol 2. It keeps a probability for each account of what is broken."""
