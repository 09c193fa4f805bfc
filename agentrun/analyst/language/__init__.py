"""Reading questions, wording answers and checking them."""
