"""How the frozen weights were fitted. Nothing here runs when a tool is called."""
