"""How a person sees each contract: its question, places, answer and truth, in words. Every page uses this."""
